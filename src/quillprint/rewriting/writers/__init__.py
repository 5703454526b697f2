"""Drafts as files: read for editing, and written back in their own format."""
