# TD3 on the plain network. docs/learners.md compares it with PPO and SAC.
format: 1
algo: td3
steps: 500_000
env: {count: 128}
network: {layers: [64, 64]}
td3: {learning_rate: 1e-3, gradient_steps: 4}
