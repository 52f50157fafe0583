# TD3 on the game's own action and its mirrored observation.
format: 2
algo: td3
steps: 500_000
env: {count: 128, reward: points, wrappers: [{Mirror: {when: best}}]}
network: {layers: [128, 128]}
td3: {learning_rate: 1e-3, gamma: 0.9, batch_size: 512, gradient_steps: 3}
