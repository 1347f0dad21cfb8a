"""The dashboard: a thin script per page, on `widgets` and `server`."""
