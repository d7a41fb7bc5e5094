"""The JSON API, one module for each resource. Each has a blueprint named `routes`."""
