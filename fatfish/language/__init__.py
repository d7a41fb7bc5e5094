"""Reading and cleaning text: words, numerals, time phrases. Nothing here touches the store."""
