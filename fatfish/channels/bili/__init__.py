"""Bilibili, through the owner's own login. Everyone there is a stranger, and replies are public."""
