"""WeChat, through the bot that a scan creates. Only the scanner talks to it."""
