"""Sense classifiers: prediction, storage, training and scoring."""
