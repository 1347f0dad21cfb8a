"""Temporal liking from TDS: prediction, validation, synergies and drivers."""
