"""Completing a plan from the shape of the data, where the headers do not say enough."""
