# The shipped `points`: a search that learns by pure self-play to make the most of each end.
#   curling train configs/points.yaml --out runs/points
format: 2
algo: self_play
steps: 30_000  # games
seed: 0
evaluation: {times: 1, games: 100, agent: {budget: 300}}
self_play:
  objective: points
  opponents: self
