"""Running tasks on local workers or a Ray cluster. It knows nothing of agents."""
