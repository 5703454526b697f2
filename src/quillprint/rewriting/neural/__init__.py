"""Rewriters and filters that run pretrained models. They need the extra ``neural``."""
