"""From candidates to output: constraints, realization, rejection sampling and paragraphs."""
