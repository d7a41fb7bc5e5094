"""The companion herself: her rules and her records, with no web server or task queue."""
