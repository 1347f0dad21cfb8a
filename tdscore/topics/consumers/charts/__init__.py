"""Functions from a result to a figure."""
