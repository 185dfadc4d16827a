"""The Softmax widget and its pictures."""
