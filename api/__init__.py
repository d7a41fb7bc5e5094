"""The Flask side: checks a request, calls one function, and answers."""
