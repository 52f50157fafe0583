"""Comparing runs, groups of seeds and agents: `curling compare`."""
