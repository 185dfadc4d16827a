"""Numbers, turned into pictures that any painter can draw."""
