# What `curling train` does with no config. Copy it to change it. A key that you leave out
# takes its default in docs/training.md, which is not always the value here.
format: 1
algo: ppo
steps: 1_300_000
seed: 0
threads: 1
rules: {stones_per_team: 4, ends: 2}
hand: hard

evaluation:
  times: 6
  games: 500
  against: [easy, normal, hard]
  opening: [empty, random]
  seed: 1

env:
  count: 512
  opponent: {easy: 1, normal: 3, hard: 8}
  opponent_hand: hard
  opening: {empty: 1, random: 7}
  first: random
  reward: win

network:
  policy: auto
  layers: [128, 128]
  stone_layers: [64, 64]

ppo:
  learning_rate: 2e-3
  final_share: 0.05
  gamma: 1
  n_steps: 8
  batch_size: 1024
  n_epochs: 2
  gae_lambda: 0.4
  clip_range: 0.25
  ent_coef: 0.05
  vf_coef: 0.5
  max_grad_norm: 1
  optimizer: soap
  overlap: true
