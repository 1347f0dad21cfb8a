"""The two faces of the Overview page."""
