"""Each channel translates between a platform and our own message type, and nothing more."""
