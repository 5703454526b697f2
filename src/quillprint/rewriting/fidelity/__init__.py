"""Checks that a generated rewrite keeps the meaning of its original and is grammatical."""
