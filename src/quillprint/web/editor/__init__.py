"""The server's side of the editor that the pages Obfuscate and Restyle open."""
