"""Fakes and fixtures that the tests share."""
