# The shipped `policy`: a network that never simulates, taught by the champion's values.
#   curling train configs/policy.yaml --out runs/policy
format: 2
algo: distil
steps: 50_000  # games
seed: 0
evaluation: {times: 5, games: 400}
distil:
  teacher: champion
  opponents: {hard: 6, normal: 2, easy: 1, self: 1}
  games_per_task: 128
  tasks_per_slice: 5
  memory: 200_000
  reuse: 6
  batch_size: 256
  learning_rate: 0.002
