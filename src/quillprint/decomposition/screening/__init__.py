"""Tests for authors whom the sequence model misses: those of one passage or one long block."""
