"""The Gymnasium, Stable-Baselines3 and PettingZoo forms of the game."""
