"""Charts of the brief."""
