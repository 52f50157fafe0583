# For the RL Zoo, not for `curling train`. docs/how-to/libraries.md has the command.
TableCurlingBenchmark-v0: &game
  policy: MlpPolicy
  env_wrapper:
    - curling_env.wrappers.Mirror: {when: best}
    - curling_env.wrappers.AimedActions: {flat: true}
    - curling_env.wrappers.StoneFeatures
  n_envs: 64
  n_timesteps: 150000
  learning_rate: lin_1e-3
  buffer_size: 150000
  learning_starts: 2000
  batch_size: 256
  gamma: 0.9
  train_freq: 1
  gradient_steps: 2
  target_update_interval: 2000
  exploration_fraction: 0.3
  policy_kwargs: "dict(net_arch=[128, 128])"

TableCurling-v0: *game

TableCurlingShot-v0:
  <<: *game
  n_timesteps: 10000
