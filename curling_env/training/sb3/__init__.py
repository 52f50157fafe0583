"""Algorithms from Stable-Baselines3, on the batched environment."""
