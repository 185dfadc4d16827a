"""Serving the package: as a page without code, and to a learner on a small machine."""
