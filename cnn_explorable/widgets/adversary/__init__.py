"""The smallest change that fools a network."""
