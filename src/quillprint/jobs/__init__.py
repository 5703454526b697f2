"""The table of jobs that drives the command line, the app and ``rerun``."""
