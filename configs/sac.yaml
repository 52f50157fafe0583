# SAC on the plain network. docs/learners.md compares it with PPO and TD3.
format: 1
algo: sac
steps: 500_000
env: {count: 128}
network: {layers: [64, 64]}
sac: {learning_rate: 1e-3, gradient_steps: 4}
