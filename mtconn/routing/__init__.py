"""Choosing between the baseline and the tagged system by confidence."""
