"""Sentence rewriting by an instruction model whose decoding follows a style objective."""
