"""The graft model: parsed sentences whose spans are replaced by compatible ones."""
