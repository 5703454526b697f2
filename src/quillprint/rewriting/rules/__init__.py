"""Rule-based edits. Each rule proposes edits of one kind, without reference to the objective."""
