"""The Synergies page."""
