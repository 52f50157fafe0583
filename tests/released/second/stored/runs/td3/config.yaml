format: 1
algo: td3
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
  wrappers: []
network:
  policy: auto
  layers:
  - 2
  stone_layers:
  - 64
  - 64
  start_from: null
td3:
  learning_rate: 0.001
  final_share: 0.05
  gamma: 1.0
  policy_kwargs: null
  device: cpu
  verbose: 0
  stats_window_size: 100
  buffer_size: 64
  learning_starts: 32
  batch_size: 16
  train_freq: 1
  gradient_steps: 1
  tau: 0.02
  n_steps: 3
  replay_buffer_class: null
  replay_buffer_kwargs: null
  optimize_memory_usage: false
  action_noise: 0.1
  policy_delay: 2
  target_policy_noise: 0.03
  target_noise_clip: 0.1
