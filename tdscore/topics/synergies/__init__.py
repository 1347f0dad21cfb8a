"""The Synergies page.

The synergy modules are in prediction/analyses, because Validate compares them with other models.
"""
