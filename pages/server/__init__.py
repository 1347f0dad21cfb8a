"""The server's runtime: workspaces, the cache, background jobs and limits."""
