"""Reading lines of separate characters."""
