# For the RL Zoo, not for `curling train`. docs/libraries.md has the command.
TableCurlingBenchmark-v0: &game
  policy: MlpPolicy
  n_envs: 16
  n_timesteps: 1000000
  n_steps: 256
  batch_size: 512
  n_epochs: 4
  gamma: 1.0
  gae_lambda: 0.8
  learning_rate: lin_1e-3
  policy_kwargs: "dict(net_arch=[128, 128], activation_fn=nn.ReLU, log_std_init=-1.8)"

TableCurling-v0: *game

TableCurlingShot-v0:
  <<: *game
  n_timesteps: 20000
  n_steps: 64
  batch_size: 128
