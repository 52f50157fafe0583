# The leaderboard of docs/results/players.md.
#   curling experiment leaderboard --out runs/leaderboard
format: 1
experiment: leaderboard
seed: 0
champion: champion
players: [master, champion, points, policy, ppo, hard, normal, easy, random]
games: 2000  # in each of the six cells; the ladder has its own number, or this if it is less
champion_games: 500  # against the champion, from random openings
outsiders:  # The computer with other grids and bonuses, which the champion never met in training.
  - hard@angles=61@weights=37@min_weight=0.4@max_weight=1
  - hard@angles=41@weights=19@guard_bonus=4@closeness_bonus=5@other_stone=12
