"""The table's physics: straight slides, contacts, the event loop and trajectories."""
