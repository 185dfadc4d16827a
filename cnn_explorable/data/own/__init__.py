"""Users' own data sets. Each reader gives a `Raw`, and `assembly.py` makes a Dataset of it."""
