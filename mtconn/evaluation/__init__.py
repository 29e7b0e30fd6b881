"""Scoring translations, checking their connectives, and showing what changed between two systems."""
