"""Plumbing: lines, outputs, sheets, scratch files, child processes and workers."""
