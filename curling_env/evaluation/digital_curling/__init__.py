"""Playing a game of ice curling on a DigitalCurling 3 server."""
