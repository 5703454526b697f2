"""The functions behind ``FEATURE_SETS``. Each turns a ``Sample`` into a stream of events."""
