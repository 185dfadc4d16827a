"""The Mistakes widget and its pictures."""
