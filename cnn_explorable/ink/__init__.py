"""Strokes and photos, turned into the 28×28 image that a network reads."""
