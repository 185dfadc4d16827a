"""The LineReader widget and its pictures."""
