"""Kanu and Sengupta's experiment: merge known authors' sentences, then decompose the result."""
