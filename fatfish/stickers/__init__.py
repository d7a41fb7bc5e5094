"""The stickers that she can send."""
