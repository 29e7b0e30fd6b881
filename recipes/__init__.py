"""Scripts that build the shipped data; see models.mk."""
