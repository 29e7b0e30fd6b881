"""Moses model files: entries, rewriting, reordering and moses.ini."""

from phrase_table_tools.rewriting import rewrite_model, rewrite_table

__all__ = ["rewrite_model", "rewrite_table"]
