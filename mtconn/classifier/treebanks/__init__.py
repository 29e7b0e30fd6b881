"""Readers that turn labelled corpora into one type of example."""
