"""Strokes and photos, turned into the image that a network reads."""
