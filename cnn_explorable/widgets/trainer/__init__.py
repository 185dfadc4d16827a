"""The Trainer widget and its pictures."""
