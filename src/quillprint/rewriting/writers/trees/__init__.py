"""Documents as trees of blocks, for an editor that adds and deletes more than words."""
