"""Experiments about players: how strong they are, and how they learn."""
