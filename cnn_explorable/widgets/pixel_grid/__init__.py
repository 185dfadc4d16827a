"""The PixelGrid widget and its pictures."""
