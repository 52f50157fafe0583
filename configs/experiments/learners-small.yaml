# A small comparison of learners under a budget in steps, with two trials to tune each.
format: 1
experiment: learners
seed: 0
seeds: 5
steps: 80_000

# The first three have the same games, reward, network and discount, and sample six transitions
# for each step played, in minibatches of 256.
learners:
  PPO:
    algo: ppo
    env: {count: 128, opponent: {easy: 1, normal: 2, hard: 2}, opening: mixed, reward: points}
    network: {policy: mlp, layers: [64, 64]}
    ppo: {gamma: 0.9, batch_size: 256, n_epochs: 6, ent_coef: 0}
  SAC:
    algo: sac
    env: {count: 128, opponent: {easy: 1, normal: 2, hard: 2}, opening: mixed, reward: points}
    network: {policy: mlp, layers: [64, 64]}
    sac: {gamma: 0.9, batch_size: 256, gradient_steps: 3}
  TD3:
    algo: td3
    env: {count: 128, opponent: {easy: 1, normal: 2, hard: 2}, opening: mixed, reward: points}
    network: {policy: mlp, layers: [64, 64]}
    td3: {gamma: 0.9, batch_size: 256, gradient_steps: 3}
  Anchored PPO:
    algo: ppo
    steps: 40_000
    env: {count: 128, opponent: {easy: 1, normal: 2, hard: 2}, opening: mixed, reward: points}
    ppo: {gamma: 0.9, batch_size: 256}
  Anchored PPO, by rote:
    algo: ppo
    steps: 40_000
    env: {count: 128, opponent: hard, opening: empty, reward: points}
    ppo: {gamma: 0.9, batch_size: 256}

trials:
  PPO:
    - {ppo: {learning_rate: 1e-3, log_std_init: -2.5}}
    - {ppo: {learning_rate: 3e-3, log_std_init: -2.0}}
  SAC:
    - {sac: {learning_rate: 1e-3, ent_coef: 0.02}}
    - {sac: {learning_rate: 3e-3, ent_coef: 0.05}}
  TD3:
    - {td3: {learning_rate: 1e-3, action_noise: 0.1}}
    - {td3: {learning_rate: 3e-3, action_noise: 0.3}}

# Games in each cell: for a trial, for each point of a curve, and for a last policy.
tuning_games: 200
points: 4
curve_games: 40
games: 500
model: last
baselines: [random, "agents/guard.py:Guard", easy, normal, hard]
