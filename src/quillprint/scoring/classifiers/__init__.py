"""The published classifiers, each on one feature set."""
