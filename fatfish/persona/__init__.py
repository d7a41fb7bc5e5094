"""Who she is: presets as data, character cards, and the text that opens every prompt."""
