"""Scorers of whether two texts have one author."""
