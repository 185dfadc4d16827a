"""Layers, the networks made of them, and their files."""
