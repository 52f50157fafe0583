"""The sheet, sliding, contacts, the event loop and trajectories."""
