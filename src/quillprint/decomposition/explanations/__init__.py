"""Differences in style, described in terms that a reader can check in the text."""
