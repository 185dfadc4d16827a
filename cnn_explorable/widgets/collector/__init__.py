"""The Collector widget and its pictures."""
