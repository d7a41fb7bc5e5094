"""Her own console, and `fatfish chat`."""
