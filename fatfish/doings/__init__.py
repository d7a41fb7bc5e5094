"""Her own day: a few small things that she does, and tells everyone alike."""
