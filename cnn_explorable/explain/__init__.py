"""The numbers behind a view."""
