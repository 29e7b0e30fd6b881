"""Labelling text and writing the labels in a form that Moses takes."""
