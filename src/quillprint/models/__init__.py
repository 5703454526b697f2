"""Downloading, loading and running pretrained models."""
