"""Reading files, tables and strings into documents."""
