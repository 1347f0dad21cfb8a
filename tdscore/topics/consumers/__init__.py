"""The Consumer test page."""
