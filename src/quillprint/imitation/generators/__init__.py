"""The generators of candidate sentences: Markov, graft, and Denil's three models."""
