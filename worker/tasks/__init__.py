"""One module for each capability. Every module here is loaded by the worker."""
