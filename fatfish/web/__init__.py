"""She searches the web, and reads the links that people send."""
