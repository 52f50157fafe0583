# The shipped `ppo`: the anchored policy, trained on one core with Adam.
#   curling train configs/ppo.yaml --out runs/ppo
# Its last checkpoint is curling_env/agents/shipped/ppo.npz.
format: 2
algo: ppo
steps: 1_200_000
seed: 1
threads: 1
hand: hard
evaluation: {times: 8, games: 300, seed: 1}
env:
  count: 512
  opponent: {easy: 1, normal: 3, hard: 4}
  opening: mixed
  reward: {points: 0.25, win: 1}
network: {policy: anchored, anchors: rough, layers: [128, 128], stone_layers: [64, 64]}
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
  optimizer: adam
  overlap: false
