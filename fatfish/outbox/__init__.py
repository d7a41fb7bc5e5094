"""Everything she sends is a row here first, so that it leaves once, in order, whatever breaks."""
