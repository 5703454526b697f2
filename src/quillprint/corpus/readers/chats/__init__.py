"""Readers for chat and message exports. Each message is one document."""
