# SAC on the game's own action and its mirrored observation.
format: 2
algo: sac
steps: 500_000
env: {count: 128, reward: points, wrappers: [{Mirror: {when: best}}]}
network: {layers: [128, 128]}
sac: {learning_rate: 3e-3, gamma: 0.9, batch_size: 512, gradient_steps: 3}
