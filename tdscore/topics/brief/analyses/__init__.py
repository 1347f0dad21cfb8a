"""The changes that each kind of data suggests, and the brief that weighs them."""
