"""From scores to probabilities, by cross-validation."""
