"""Obfuscation: editing a draft away from its writer, and reporting what remains."""
