"""The Next product page: what to change in a product."""
