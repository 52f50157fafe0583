"""Players that throw by one pass through a network, with no simulation."""
