"""From a name or an object to a player."""
