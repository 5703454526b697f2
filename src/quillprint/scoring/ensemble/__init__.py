"""The default attribution method."""
