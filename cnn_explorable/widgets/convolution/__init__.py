"""The Convolution widget and its pictures."""
