"""Connected text on a topic, from an instruction model that is steered toward the author."""
