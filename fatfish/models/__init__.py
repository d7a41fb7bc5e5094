"""Clients for chat models and embedders, and the count of what they cost."""
