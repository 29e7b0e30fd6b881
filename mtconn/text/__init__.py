"""Tokens, languages, connectives and tags; parallel corpora and their word links."""
