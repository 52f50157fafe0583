# PPO with the anchored policy, on one core and with the optimiser of the other learners.
format: 1
algo: ppo
steps: 2_000_000
env: {count: 512, reward: win}
network: {policy: anchored}
ppo: {learning_rate: 2e-3, n_steps: 8, gae_lambda: 0.4, ent_coef: 0.05}
