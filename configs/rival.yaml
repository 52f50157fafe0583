# A search that plays no part in training the champion, for the leaderboard to test it against.
# It learns as `points` does, but with another seed and network, and from its own past too.
#   curling train configs/rival.yaml --out runs/rival
format: 2
algo: self_play
steps: 15_000  # games
seed: 7
evaluation: {times: 1, games: 100, agent: {budget: 300}}
self_play:
  objective: points
  opponents: {self: 5, past: 1}
  widths: [64, 128]
  budget: 250
  reuse: 12
