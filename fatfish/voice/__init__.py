"""She speaks aloud, and hears a voice message that came with no transcript."""
