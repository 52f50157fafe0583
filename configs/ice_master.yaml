# The shipped `ice-master`: a search that learns the real game on ice, by playing itself.
#   curling train configs/ice_master.yaml --out runs/ice-master
format: 2
algo: self_play
game: ice
rules: {ends: 10, extra_ends: true}
steps: 96_256  # single ends, of which the last 4,096 only fit the chances that it reports
seed: 0
evaluation: {times: 1, games: 10, against: hard, opening: mixed, agent: {budget: 300}}
self_play:
  design: ice-master
  start_from: ice-champion
  trace: 0.7
  widths: [192, 128]
  budget: 250
  branches: 2
  exploration: 0.1
  other_hands: {exact: 0.05, normal: 0.2, easy: 0.06}
  games_per_task: 256
  tasks_per_slice: 2
  optimiser: soap
  learning_rate: 0.002
  batch_size: 2048
  memory: 1_200_000
  reuse: 8
  calibration_games: 4_096
