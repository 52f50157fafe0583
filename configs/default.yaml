# What `curling train` does with no config. Copy it, and keep only the keys that you change.
format: 1
algo: ppo
steps: 800_000
seed: 0
threads: 1
rules: {stones_per_team: 4, ends: 2}
hand: hard

evaluation:
  times: 10
  games: 200
  against: [easy, normal, hard]
  opening: [empty, random]
  seed: 1

env:
  count: 512
  opponent: {easy: 1, normal: 2, hard: 2}
  opponent_hand: hard
  opening: mixed
  first: random
  reward: {points: 0.25, win: 1}

network:
  policy: auto
  layers: [128, 128]
  stone_layers: [64, 64]

ppo:
  learning_rate: 2e-3
  final_share: 0.05
  gamma: 1
  n_steps: 16
  batch_size: 1024
  n_epochs: 2
  gae_lambda: 0.7
  clip_range: 0.25
  ent_coef: 0.02
  vf_coef: 0.5
  max_grad_norm: 1
