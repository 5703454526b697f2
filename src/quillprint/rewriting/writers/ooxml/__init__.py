"""Write a new DOCX package from the allow-listed content of an existing one."""
