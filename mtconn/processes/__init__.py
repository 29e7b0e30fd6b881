"""Work done in other processes: streaming children and parallel workers."""
