"""Wrappers. Each is written once, for a batch, and fits every form of the environment."""
