"""Where other programs hand her messages. Each module has a blueprint named `routes`."""
