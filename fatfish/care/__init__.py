"""Tactful care for the owner: when she speaks first, when she does not, and why."""
