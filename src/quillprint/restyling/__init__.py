"""The ``restyle`` job: a draft rewritten in the style of a given author."""
