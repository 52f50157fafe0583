# PPO with a plain network, on the aimed environment.
format: 2
algo: ppo
steps: 1_000_000
evaluation: {times: 10, games: 200}
env:
  id: TableCurlingAimed-v0
  count: 512
  opponent: {easy: 1, normal: 2, hard: 2}
  opening: mixed
  reward: win
network: {policy: mlp, layers: [128, 128]}
ppo:
  learning_rate: 2e-3
  n_steps: 8
  n_epochs: 4
  gae_lambda: 0.3
  ent_coef: 0.02
  optimizer: adam
  overlap: false
