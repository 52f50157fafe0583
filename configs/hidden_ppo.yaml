# PPO without a memory, on a sheet whose friction it is not told. Its twin is hidden_recurrent.yaml.
#   curling train configs/hidden_ppo.yaml --seeds 3 --out runs/hidden-ppo
format: 2
algo: stable_baselines3:PPO
cpu_minutes: 1.75
evaluation: {times: 2, games: 100, against: hard, hidden: true}
env:
  id: TableCurlingAimed-v0
  count: 256
  opponent: {easy: 1, normal: 2, hard: 2}
  reward: win
  options: {randomize: {deceleration: [150, 230]}}
network: {layers: [128, 128]}
arguments:
  learning_rate:
    {call: stable_baselines3.common.utils:LinearSchedule, start: 2e-3, end: 1e-4, end_fraction: 1}
  gamma: 1
  n_steps: 8
  batch_size: 512
  n_epochs: 4
  gae_lambda: 0.3
  clip_range: 0.25
  ent_coef: 0.01
  max_grad_norm: 1
