"""A connective's translations: the lexicon that weighs them, and the labels that they give."""
