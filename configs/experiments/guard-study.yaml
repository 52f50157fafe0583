# The guard study, as docs/results/guard-study.md reports it. These are also the defaults.
#   curling experiment configs/experiments/guard-study.yaml --out runs/guard-study
# For one part alone, put its name in place of `all`.
format: 1
experiment: all
seed: 3  # The method was worked out on seeds 0 and 2, and players are chosen on seed 1.
hands: [hard, normal, easy]
players:
  points: points  # The search for questions about an end's points,
  match: master  # and for questions about winning.
  budget: 200  # Throws simulated for each decision while playing on,
  shot_budget: 2000  # and to find the candidates for an arm's shot.
  others: [policy]  # More learned players whose throws are classified.

# The smallest differences that matter.
matters:
  points: 0.1
  match_score: 0.03
  chance: 0.2  # Of removing a stone.
  often: 0.25  # The share of positions that the word stands for.

# Choosing an arm's shot in one position. Its candidates share `play_outs`, or `times` the play-outs
# that score it there if that is more. `later_ends` games value each score that an end can leave.
choosing: {candidates: 48, play_outs: 40, times: 1.5, later_ends: 200}

# Counts are for each hand, between search players. The computer plays this many times the games
# and the play-outs. Where positions are set out, `positions` goes round them, repeating each.
computer_factor: 3
real_ends: 4800  # First ends played for points: the hammer's worth, and real positions.
real_games: 1200  # Whole games played for the match.
last_ends: 400  # From each score, for the table of chances.
removal_throws: 4000  # Of each best shot at a covered stone.
second_stone_set: {positions: 5200, play_outs: 1}
second_stone_real: {positions: 240, play_outs: 16}
last_stones: {positions: 6000, play_outs: 1}
lone_stone: {positions: 4200, play_outs: 1}
weight_set: {positions: 2100, play_outs: 1}
weight_real: {positions: 240, play_outs: 8}
blank: {positions: 800, play_outs: 1}
bonus_games: 4000  # For each level and bonus.
forbidden_games: 800  # With guards, and without.
rule_ends: 1000  # Under each set of rules.

# A new player is trained, to watch its throws change. 0 games leaves that out, and `runs` names
# folders of `curling train` to watch as well.
training: {hand: normal, games: 12_288, checkpoints: 8, ends: 400, runs: []}
sensitivity: {hand: normal, share: 0.08, between_searches: true}
