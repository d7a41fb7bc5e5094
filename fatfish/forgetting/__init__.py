"""Deleting for real: what is to go, and taking it out of every capability and off the disk."""
