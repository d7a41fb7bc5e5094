"""The `fatfish` command."""
