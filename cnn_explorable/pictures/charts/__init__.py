"""Finished charts, in plotly and as pictures."""
