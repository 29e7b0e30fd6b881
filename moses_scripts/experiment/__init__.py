"""From parallel text to a table of trained, tuned and scored Moses systems."""
