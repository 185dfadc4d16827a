"""Labelled images: the official sets, the starter sets and users' own."""
