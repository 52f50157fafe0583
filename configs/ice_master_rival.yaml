# A search that plays no part in training `ice-master`, to test it against: the network of
# `ice-champion` after 7,000 more games of self-play, over ten ends.
#   curling train configs/ice_master_rival.yaml --out runs/ice-master-rival
format: 2
algo: self_play
game: ice
rules: {ends: 10, extra_ends: true}
steps: 7_000  # games
seed: 11
evaluation: {times: 1, games: 10, against: hard, opening: mixed, agent: {budget: 300}}
self_play:
  design: ice-champion
  start_from: ice-champion
  opponents: self
  targets: reply
  trace: 0.3
  widths: [128, 64]
  budget: 250
  branches: 2
  exploration: 0.1
  other_hands: {}
  games_per_task: 48
  tasks_per_slice: 2
  optimiser: soap
  learning_rate: 0.002
  batch_size: 1024
  memory: 500_000
  reuse: 6
