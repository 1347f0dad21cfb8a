"""The dashboard: a script per page, and what they share in `common`."""
