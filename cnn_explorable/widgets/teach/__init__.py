"""The Teach widget and its pictures."""
