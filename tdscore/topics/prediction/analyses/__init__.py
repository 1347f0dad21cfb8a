"""Functions from data to a frozen result."""
