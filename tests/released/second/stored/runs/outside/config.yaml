format: 1
algo: my_a2c.py:MyA2C
steps: 128
cpu_minutes: null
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
env:
  id: TableCurling-v0
  count: 8
  opponent:
    random: 1.0
  opponent_hand: hard
  opening: mixed
  first: random
  reward:
    points: 0.25
    win: 1.0
  options: {}
  wrappers:
  - Mirror: {}
  - my_a2c.py:Doubled: {}
  - VecNormalize:
      norm_reward: false
network:
  policy: auto
  layers:
  - 2
  stone_layers:
  - 64
  - 64
  start_from: null
arguments:
  n_steps: 4
  learning_rate: 0.01
