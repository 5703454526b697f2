"""The rewriting engine, which edits drafts to improve a style objective and keep their meaning.

``runs`` holds what the jobs ``obfuscate`` and ``restyle`` share, from reading a draft to writing it
back. ``engine`` finds the edits with a ``pipeline``, in which the sentences of a language model
(``steering``, ``sentence_search``) compete with the edits of the ``rules`` (``search``).
``protocols`` defines the components, and ``writers`` writes the edits back to files.
"""
