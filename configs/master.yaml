# The shipped `master`: a search that learns the chance to win from nothing, by playing itself.
#   curling train configs/master.yaml --out runs/master --workers 2
format: 2
algo: self_play
steps: 312_000  # games, of which the last 12,000 only fit the chances that it reports
seed: 0
evaluation: {times: 1, games: 100, agent: {budget: 300}}
self_play:
  design: master
  opponents: self
  targets: reply
  trace: 0.3
  widths: [256, 128]
  budget: 250
  branches: 3
  exploration: 0.12
  other_hands: {exact: 0.14, normal: 0.09, easy: 0.07}
  games_per_task: 192
  tasks_per_slice: 4
  optimiser: soap
  learning_rate: 0.002
  generation: 200_000
  batch_size: 2048
  memory: 1_500_000
  reuse: 6
  calibration_games: 12_000
