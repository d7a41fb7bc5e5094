"""One notebook for each preset and scope: fixed notes, and three zones that roll."""
