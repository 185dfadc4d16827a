"""The Saliency widget and its pictures."""
