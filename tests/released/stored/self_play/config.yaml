format: 1
algo: self_play
steps: 2
seed: 0
threads: 1
rules:
  stones_per_team: 4
  ends: 2
  extra_ends: false
  hog_rule: false
  free_guard_zone: 0
  physics:
    sheet_width: 360.0
    sheet_length: 660.0
    top_edge: 160.0
    stone_diameter: 26.0
    delivery_y: -420.0
    hog_line: -280.0
    house_radius: 102.0
    base_speed: 120.0
    speed_per_weight: 420.0
    min_weight: 0.25
    max_angle: 0.65
    deceleration: 190.0
    restitution: 0.88
    least_parting_speed: 0.1
hand: hard
evaluation:
  times: 1
  games: 4
  against:
  - random
  opening:
  - empty
  seed: 1
  agent: {}
self_play:
  opponents:
    self: 1.0
  opening: mixed
  games_per_task: 2
  tasks_per_slice: 1
  memory: 500000
  reuse: 2.0
  batch_size: 16
  learning_rate: 0.003
  objective: match
  start_from: null
  widths:
  - 64
  - 64
  budget: 100
  other_hands:
    exact: 0.06
    normal: 0.08
    easy: 0.08
  exploration: 0.1
  branches: 2
  trace: 0.5
