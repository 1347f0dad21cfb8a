"""Analyses of tastings over time: curves, comparisons, similarity and outliers."""
