"""Who may speak to her, and the way in for what they say."""
