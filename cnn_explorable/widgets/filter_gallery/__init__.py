"""The FilterGallery widget and its pictures."""
