"""Did this one author write this text?"""
