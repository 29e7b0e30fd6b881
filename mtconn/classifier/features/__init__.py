"""The feature groups of the linear classifier."""
