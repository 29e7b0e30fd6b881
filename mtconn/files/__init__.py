"""The one way to read lines, to write an output and to handle a sheet."""
