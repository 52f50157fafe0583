"""Training runs: their configs and folders, and the algorithms that fill them."""
