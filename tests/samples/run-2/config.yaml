format: 2
algo: ppo
steps: 256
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
  times: 2
  games: 4
  against:
  - random
  opening:
  - empty
  seed: 1
  agent: {}
  randomize: null
  hidden: true
env:
  id: TableCurling-v0
  count: 16
  opponent:
    random: 1.0
  opponent_hand: hard
  opening:
    empty: 1.0
    random: 7.0
  first: random
  reward:
    points: 0.0
    win: 1.0
  options:
    randomize:
      deceleration:
      - 150
      - 230
  wrappers: []
network:
  policy: auto
  layers:
  - 16
  stone_layers:
  - 8
  start_from: null
ppo:
  learning_rate: 0.002
  final_share: 0.05
  gamma: 1.0
  policy_kwargs: null
  device: cpu
  verbose: 0
  stats_window_size: 100
  use_sde: false
  sde_sample_freq: -1
  n_steps: 4
  batch_size: 1024
  n_epochs: 2
  gae_lambda: 0.4
  clip_range: 0.25
  clip_range_vf: null
  normalize_advantage: true
  ent_coef: 0.05
  vf_coef: 0.5
  max_grad_norm: 1.0
  target_kl: null
  rollout_buffer_class: null
  rollout_buffer_kwargs: null
  log_std_init: -2.0
  optimizer: soap
  overlap: true
