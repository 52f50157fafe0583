# TD3 as tuned in docs/learners.md, where this budget is too small for it: give it more --steps.
format: 1
algo: td3
steps: 80_000
env: {count: 128, reward: points}
network: {layers: [64, 64]}
td3: {learning_rate: 1e-3, action_noise: 0.1, gamma: 0.9, gradient_steps: 3}
