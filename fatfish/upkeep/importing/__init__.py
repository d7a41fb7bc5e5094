"""Bringing in other programs' data, and our own exports.

`uploads` keeps the file, `files` opens it, `formats` picks a reader for each file in it, `readers`
turn rows into `items`, and `run` hands those to the writers: once as a preview, then for real.
"""
