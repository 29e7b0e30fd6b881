"""Learning a classifier for a new language from projected English labels."""
