from .rewriting import rewrite_model as rewrite_model
from .rewriting import rewrite_table as rewrite_table
