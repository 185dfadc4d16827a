"""The FeatureMaps widget and its pictures."""
