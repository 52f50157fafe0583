# `curling experiment learners`. docs/reference/settings.md describes each key.
format: 1
experiment: learners
seed: 0

# Our own seven by name. A training config of yours can stand among them, as in [SAC, mine.yaml].
learners: [Anchored PPO, Aimed PPO, Aimed DQN, PPO, SAC, TD3, Default recipe]

# The budget of each run: CPU-minutes of training, or else steps.
seeds: 5
cpu_minutes: 5
steps: null

# No learner is tuned here. Each has the settings of its file in configs/.
trials: {}
tuning_games: 200

# Evaluations along a curve, and the games in each of their cells.
points: 10
curve_games: 200

# The table: each run's best model, and the baselines, in the benchmark's six cells.
model: best
games: 2000
baselines: ["agents/guard.py:Guard", normal, hard]
