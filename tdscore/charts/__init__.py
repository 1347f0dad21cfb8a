"""Results as Altair figures, in one look."""
