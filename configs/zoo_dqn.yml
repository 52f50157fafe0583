# For the RL Zoo, not for `curling train`. docs/libraries.md has the command.
TableCurlingBenchmark-v0: &game
  policy: MlpPolicy
  env_wrapper:
    - curling_env.wrappers.DiscreteActions:
        angles: 31
        weights: 12
  n_envs: 16
  n_timesteps: 500000
  learning_rate: 0.001
  buffer_size: 200000
  learning_starts: 1000
  batch_size: 256
  gamma: 1.0
  train_freq: 2
  target_update_interval: 2000
  exploration_fraction: 0.3
  policy_kwargs: "dict(net_arch=[128, 128])"

TableCurling-v0: *game

TableCurlingShot-v0:
  <<: *game
  n_timesteps: 10000
