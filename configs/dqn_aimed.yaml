# DQN on the aimed environment's flat actions. It also shows how a config names any class.
format: 2
algo: stable_baselines3:DQN
steps: 1_000_000
env:
  id: TableCurlingAimed-v0
  options: {flat: true}
  count: 256
  opponent: {easy: 1, normal: 2, hard: 2}
  reward: points
network: {layers: [128, 128]}
arguments:
  learning_rate:
    {call: stable_baselines3.common.utils:LinearSchedule, start: 2e-3, end: 1e-4, end_fraction: 1}
  gamma: 0.8
  buffer_size: 200_000
  learning_starts: 10_000
  batch_size: 512
  train_freq: 1
  gradient_steps: 2
  target_update_interval: 10_000
  exploration_fraction: 0.3
  exploration_final_eps: 0.05
