"""Learning which words are ambiguous, their tags and a classifier, from a parallel corpus alone."""
