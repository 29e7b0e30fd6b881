"""The feature groups that every classifier draws on."""
