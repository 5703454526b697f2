"""Tagging, dependency parsing and phrase-structure trees: the components of ``annotate``."""
