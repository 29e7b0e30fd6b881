"""The figures in docs/learning.md."""
