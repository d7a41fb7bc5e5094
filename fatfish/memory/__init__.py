"""What she knows about people: the record, its decay, recall, learning and upkeep."""
