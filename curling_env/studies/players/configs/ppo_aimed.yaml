# PPO with a plain network, on the aimed environment.
format: 1
algo: ppo
steps: 1_000_000
env:
  id: TableCurlingAimed-v0
  count: 512
  opponent: {easy: 1, normal: 2, hard: 2}
  reward: win
network: {policy: mlp, layers: [128, 128]}
ppo: {learning_rate: 2e-3, n_steps: 8, n_epochs: 4, gae_lambda: 0.3, ent_coef: 0.02}
