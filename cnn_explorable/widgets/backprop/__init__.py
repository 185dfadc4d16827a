"""Backpropagation, sum by sum."""
