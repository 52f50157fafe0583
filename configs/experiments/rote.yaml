# Whether training on one opponent and one opening teaches the game, or only a line.
#   curling experiment configs/experiments/rote.yaml --out runs/rote
format: 1
experiment: learners
seed: 0
seeds: 5
steps: 200_000
learners:
  The usual mix: {from: Anchored PPO}
  Hard and the empty sheet: {from: Anchored PPO, env: {opponent: hard, opening: empty}}
points: 1
curve_games: 20
model: last
games: 2000
baselines: []
