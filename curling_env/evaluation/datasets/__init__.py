"""Data sets of play, for offline learning: collecting them, their file, and Minari."""
