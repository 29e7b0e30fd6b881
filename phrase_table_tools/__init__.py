"""Moses model files: entries, rewriting, reordering and moses.ini."""
