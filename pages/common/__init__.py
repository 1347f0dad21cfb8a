"""What the pages share: workspaces, background jobs and widgets."""
