"""Reading PDF: extraction of lines in a child process, and reconstruction of paragraphs."""
