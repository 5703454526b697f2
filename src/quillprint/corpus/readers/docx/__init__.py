"""Reading DOCX: the package, its runs and the text of its body."""
