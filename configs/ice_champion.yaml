# The shipped `ice-champion`: a search that learns two ends on ice from nothing, by playing itself.
#   curling train configs/ice_champion.yaml --out runs/ice-champion
format: 2
algo: self_play
game: ice
steps: 30_000  # games
seed: 0
evaluation: {times: 1, games: 50, against: hard, opening: mixed, agent: {budget: 300}}
self_play:
  design: ice-champion
  opponents: self
  targets: reply
  trace: 0.3
  widths: [128, 64]
  budget: 250
  branches: 2
  exploration: 0.1
  other_hands: {exact: 0.08, normal: 0.08, easy: 0.06}
  games_per_task: 96
  tasks_per_slice: 3
  optimiser: soap
  learning_rate: 0.003
  batch_size: 1024
  memory: 500_000
  reuse: 6
