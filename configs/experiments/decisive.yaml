# How often a strong player draws against itself, under each of these conditions.
#   curling experiment decisive --out runs/decisive
format: 1
experiment: decisive
seed: 0
players: [points@budget=300, champion@budget=300]
games: 300
conditions:
  The original, with Hard's hand: {}
  Random openings: {opening: random}
  Normal's hand: {hand: normal}
  Easy's hand: {hand: easy}
  Six stones: {rules: {stones_per_team: 6}}
  A free guard zone of four throws: {rules: {free_guard_zone: 4}}
