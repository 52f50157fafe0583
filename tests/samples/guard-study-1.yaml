# The guard study, as docs/guard-study.md reports it. These are also the defaults.
#   curling experiment configs/experiments/guard-study.yaml --out runs/guard-study
# For one part alone, put its name in place of `all`.
format: 1
experiment: all
seed: 2  # The method was worked out on seed 0, and checkpoints are chosen on seed 1.
hands: [hard, normal, easy]
players:
  points: points  # The search for questions about an end's points,
  match: champion  # and for questions about winning.
  budget: 400  # Throws simulated for each decision while playing on,
  shot_budget: 2000  # and to find the best shot of an arm.
  others: [policy]  # More learned players whose throws are classified.

# The smallest differences that matter.
matters:
  points: 0.1
  match_score: 0.03
  chance: 0.2  # Of removing a stone.
  often: 0.25  # The share of positions that the word stands for.

# Counts are for each hand, between search players. The computer plays this many times the games
# and the play-outs.
computer_factor: 3
real_ends: 4800  # First ends played for points: the hammer's worth, and real positions.
real_games: 1600  # Whole games played for the match.
last_ends: 800  # From each score, for the table of chances.
removal_throws: 4000  # Of each best shot at a covered stone.
second_stone_set: {positions: 2400, play_outs: 2}
second_stone_real: {positions: 480, play_outs: 20}
last_stones: {positions: 2400, play_outs: 2}
lone_stone: {positions: 4200, play_outs: 3}
weight_set: {positions: 700, play_outs: 3}
weight_real: {positions: 1200, play_outs: 3}
blank: {positions: 400, play_outs: 2}
bonus_games: 8000  # For each level and bonus.
forbidden_games: 1600  # With guards, and without.
rule_ends: 1200  # Under each set of rules.

# A new player is trained, to watch its throws change. 0 games leaves that out, and `runs` names
# folders of `curling train` to watch as well.
training: {hand: normal, games: 24_576, checkpoints: 8, ends: 400, runs: []}
sensitivity: {hand: normal, share: 0.15, between_searches: true}
