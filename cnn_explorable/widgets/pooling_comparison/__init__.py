"""The PoolingComparison widget and its pictures."""
