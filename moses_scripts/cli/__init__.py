"""The commands that run Moses or stand in for it."""
