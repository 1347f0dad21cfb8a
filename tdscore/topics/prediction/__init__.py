"""The Liking prediction page."""
