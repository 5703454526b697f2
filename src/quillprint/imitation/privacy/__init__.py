"""Detection and redaction of private values in training texts and in output."""
