"""A whole network on one screen: a column for each step, with lines between them."""
