# The learners recipe as release 0.1.0 had it.
format: 1
experiment: learners
seed: 0
seeds: 5

# The same for every learner: steps, games, reward, network, discount, and six sampled
# transitions for each step played, in minibatches of 256.
steps: 80_000
env:
  count: 128
  opponent: {easy: 1, normal: 2, hard: 2}
  opening: mixed
  reward: points
layers: [64, 64]
ppo: {gamma: 0.9, batch_size: 256, n_epochs: 6, ent_coef: 0}
sac: {gamma: 0.9, batch_size: 256, gradient_steps: 3}
td3: {gamma: 0.9, batch_size: 256, gradient_steps: 3}

trials:
  ppo:
    - {learning_rate: 1e-3, log_std_init: -2.5}
    - {learning_rate: 3e-3, log_std_init: -2.0}
  sac:
    - {learning_rate: 1e-3, ent_coef: 0.02}
    - {learning_rate: 3e-3, ent_coef: 0.05}
  td3:
    - {learning_rate: 1e-3, action_noise: 0.1}
    - {learning_rate: 3e-3, action_noise: 0.3}

# The ablation: PPO with the anchored policy, on the mix and on Hard from the empty opening.
anchored: {gamma: 0.9, batch_size: 256}
anchored_steps: 40_000

# Games in each cell: for a trial, for each point of a curve, and for a last policy.
tuning_games: 200
points: 4
curve_games: 40
games: 500
baselines: [random, "agents/guard.py:Guard", easy, normal, hard]
