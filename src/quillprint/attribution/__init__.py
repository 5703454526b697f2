"""Authorship attribution: rankings, verdicts and evidence."""
