"""Models from elsewhere. Each reader gives a Description, and one converter makes layers of it."""
