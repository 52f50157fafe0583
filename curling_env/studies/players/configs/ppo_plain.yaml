# PPO with a plain network, on the game's own action and its mirrored observation.
format: 1
algo: ppo
steps: 2_000_000
env: {count: 512, reward: points, wrappers: [{Mirror: {when: best}}]}
network: {policy: mlp, layers: [128, 128]}
ppo: {learning_rate: 2e-3, gamma: 0.9, n_epochs: 4, gae_lambda: 0.5, ent_coef: 0, log_std_init: -2}
