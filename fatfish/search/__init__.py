"""Finding documents by their words and their meaning, for memory and the diary."""
