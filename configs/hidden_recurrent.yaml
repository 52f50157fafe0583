# PPO with a memory, on a sheet whose friction it is not told. Its twin is hidden_ppo.yaml.
#   curling train configs/hidden_recurrent.yaml --seeds 3 --out runs/hidden-recurrent
format: 2
algo: sb3_contrib:RecurrentPPO
cpu_minutes: 1.75
evaluation: {times: 2, games: 100, against: hard, hidden: true}
env:
  id: TableCurlingAimed-v0
  count: 256
  opponent: {easy: 1, normal: 2, hard: 2}
  reward: win
  options: {randomize: {deceleration: [150, 230]}}
network: {layers: [128]}  # After the LSTM, which takes the first layer's place.
arguments:
  learning_rate:
    {call: stable_baselines3.common.utils:LinearSchedule, start: 2e-3, end: 1e-4, end_fraction: 1}
  gamma: 1
  n_steps: 8
  batch_size: 512
  n_epochs: 2  # Its updates are slow, and it learns more in the time with fewer.
  gae_lambda: 0.3
  clip_range: 0.25
  ent_coef: 0.01
  max_grad_norm: 1
  policy_kwargs: {lstm_hidden_size: 64}
