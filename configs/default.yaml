# What `curling train` does with no config. Copy it to change it. These are the defaults, so a
# key that you leave out keeps its value.
format: 3
algo: ppo
steps: 1_200_000
seed: 0
threads: 1
rules: {stones_per_team: 4, ends: 2}
hand: hard

evaluation:
  times: 4
  games: 500
  against: [easy, normal, hard]
  opening: [empty, random]
  seed: 1

env:
  count: 512
  opponent: {easy: 1, normal: 3, hard: 10}  # Its worst results are against Hard.
  opponent_hand: hard
  opening: {empty: 1, random: 7}  # It soon wins from the empty sheet, and learns nothing there.
  first: random
  reward: {points: 0.05, win: 1}  # Only wins are scored. Points teach it while it has none.

network:
  policy: auto
  layers: [128, 128]
  stone_layers: [64, 64]
  anchors: auto  # The fine ones, which include the raise and the roll.

ppo:
  learning_rate: 1.5e-3
  final_share: 0.05
  gamma: 1
  n_steps: 8  # Short rollouts keep the overlapped ones fresh.
  batch_size: 1024
  n_epochs: 2
  gae_lambda: 0.4  # Advantages lean on the critic more than on the luck of later throws.
  clip_range: 0.25
  ent_coef: 0.07  # It keeps other shots in play.
  vf_coef: 2  # The critic shares its layers with the actor, whose gradients are larger.
  max_grad_norm: 1
  optimizer: soap  # It learns a little more from each step than Adam does.
  overlap: true  # It uses a second core.
