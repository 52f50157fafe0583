"""Online rooms: the state of one, the messages about it, and both ends of its connections."""
