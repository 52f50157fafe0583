# A search that plays no part in training `master`, to test it against: the champion's network
# after pure self-play for the match.
#   curling train configs/master_rival.yaml --out runs/master-rival
format: 2
algo: self_play
steps: 150_000  # games
seed: 11
evaluation: {times: 1, games: 100, agent: {budget: 300}}
self_play:
  objective: match
  start_from: champion
  opponents: {self: 85, past: 15}
  learning_rate: 0.002
  memory: 700_000
