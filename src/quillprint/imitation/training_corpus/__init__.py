"""The training corpus: texts as token ids, with their lexicon, delimiters and syntax."""
