"""Labelled images: the official sets and the starter sets."""
