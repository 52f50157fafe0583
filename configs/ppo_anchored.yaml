# PPO with the anchored policy's rough shots, on one core and with the other learners' optimiser.
format: 2
algo: ppo
steps: 2_000_000
evaluation: {times: 10, games: 200}
env: {count: 512, opponent: {easy: 1, normal: 2, hard: 2}, opening: mixed, reward: win}
network: {policy: anchored, anchors: rough}
ppo: {learning_rate: 2e-3, n_steps: 8, gae_lambda: 0.4, ent_coef: 0.05, optimizer: adam, overlap: false}
