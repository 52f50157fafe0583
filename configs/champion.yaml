# The shipped `champion`: a search that learns the chance to win the whole game, against a mix of
# the three levels, the points player and its own past. Its first network is that of `points`.
#   curling train configs/champion.yaml --out runs/champion
# The shipped network is that run's checkpoints/100608.npz.
format: 2
algo: self_play
steps: 120_000  # games
seed: 0
evaluation:
  times: 6
  games: 1000
  against: hard
  opening: [empty, random]
  agent: {budget: 300}
self_play:
  objective: match
  start_from: points
  opponents: {hard: 52, normal: 16, easy: 6, points: 18, past: 8}
  learning_rate: 0.002
  memory: 700_000
