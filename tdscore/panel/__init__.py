"""Analyses of descriptive panels and reviews: trust and panelist performance."""
