"""The guard study: one module for each piece of the guide's advice, and a few beyond it."""
