"""The default method: a hidden Markov model whose states are the authors."""
