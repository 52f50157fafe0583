# SAC as tuned in docs/learners.md. Give it more --steps for a stronger player.
format: 1
algo: sac
steps: 80_000
env: {count: 128, reward: points}
network: {layers: [64, 64]}
sac: {learning_rate: 3e-3, ent_coef: 0.05, gamma: 0.9, gradient_steps: 3}
