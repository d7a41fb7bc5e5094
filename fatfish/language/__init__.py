"""Reading and cleaning text: words, numerals, time phrases. Nothing here touches the store."""

MAX_CHARS = 4000
"""How much of one text is searched."""
