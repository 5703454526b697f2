"""Scorers of authors and of pairs of texts, with their folds and calibration."""
