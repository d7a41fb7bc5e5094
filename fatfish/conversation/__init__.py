"""A turn: from the messages that wait in an inbox to her reply in the outbox."""
