"""Readers that turn labelled corpora into one example type."""
