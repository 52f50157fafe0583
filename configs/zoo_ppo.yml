# For the RL Zoo, not for `curling train`. docs/how-to/libraries.md has the command.
TableCurlingAimed-v0: &game
  policy: MlpPolicy
  n_envs: 32
  n_timesteps: 150000
  n_steps: 64
  batch_size: 512
  n_epochs: 4
  gamma: 1.0
  gae_lambda: 0.5
  ent_coef: 0.02
  learning_rate: lin_2e-3
  policy_kwargs: "dict(net_arch=[128, 128], activation_fn=nn.ReLU)"

TableCurlingBenchmark-v0: &wrapped
  <<: *game
  env_wrapper:
    - curling_env.wrappers.Mirror: {when: best}
    - curling_env.wrappers.AimedActions
    - curling_env.wrappers.StoneFeatures

TableCurling-v0: *wrapped

TableCurlingShot-v0:
  <<: *wrapped
  n_timesteps: 20000
  batch_size: 128
