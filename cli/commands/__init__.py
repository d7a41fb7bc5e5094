"""Each module lists its commands in `COMMANDS`, and imports the server only inside them."""
