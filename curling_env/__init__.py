"""An exact, fast reinforcement-learning environment for Table Curling."""
