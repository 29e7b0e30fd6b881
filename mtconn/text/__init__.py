"""Tokens, sentences and the connectives in them."""
