format: 1
algo: ppo
steps: 128
cpu_minutes: null
seed: 0
threads: 1
rules:
  game: ice
  stones_per_team: 8
  ends: 2
  extra_ends: false
  hog_rule: true
  free_guard_zone: 5
  physics:
    sheet_width: 4.75
    stone_diameter: 0.29
    delivery_y: -38.405
    hog_line: -6.401
    back_line: 1.829
    house_radius: 1.829
    max_angle: 0.12
    min_speed: 2.0
    max_speed: 4.0
    friction: 0.00626286
    slow_friction: 0.00200985
    slow_speed: 0.06385782
    curl: 0.0082
    curl_power: 0.8
    spin: 1.5707963267948966
    spin_loss: 0.025
    restitution: 1.0
    stone_friction: 0.2
    least_parting_speed: 0.001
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
  id: IceCurlingAimed-v0
  count: 8
  opponent:
    random: 1.0
  opponent_hand: hard
  opening: mixed
  first: random
  reward:
    points: 0.25
    win: 0.0
  options: {}
  wrappers: []
network:
  policy: mlp
  layers:
  - 2
  stone_layers:
  - 64
  - 64
  start_from: null
ppo:
  learning_rate: 0.0015
  final_share: 0.2
  gamma: 0.95
  policy_kwargs: null
  device: cpu
  verbose: 0
  stats_window_size: 100
  use_sde: false
  sde_sample_freq: -1
  n_steps: 4
  batch_size: 512
  n_epochs: 4
  gae_lambda: 0.6
  clip_range: 0.25
  clip_range_vf: null
  normalize_advantage: true
  ent_coef: 0.01
  vf_coef: 0.5
  max_grad_norm: 1.0
  target_kl: null
  rollout_buffer_class: null
  rollout_buffer_kwargs: null
  log_std_init: -2.0
  optimizer: adam
  overlap: false
