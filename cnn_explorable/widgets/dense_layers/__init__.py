"""The DenseLayers widget and its pictures."""
