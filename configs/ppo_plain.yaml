# PPO with a plain network, on the game's own action and its mirrored observation.
format: 2
algo: ppo
steps: 2_000_000
evaluation: {times: 10, games: 200}
env:
  count: 512
  opponent: {easy: 1, normal: 2, hard: 2}
  opening: mixed
  reward: points
  wrappers: [{Mirror: {when: best}}]
network: {policy: mlp, layers: [128, 128]}
ppo:
  learning_rate: 2e-3
  gamma: 0.9
  n_steps: 16
  n_epochs: 4
  gae_lambda: 0.5
  ent_coef: 0
  log_std_init: -2
  optimizer: adam
  overlap: false
