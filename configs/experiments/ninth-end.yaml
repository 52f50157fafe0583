# A coach's question on ice; docs/reference/settings.md describes every key.
#   curling experiment configs/experiments/ninth-end.yaml --out runs/ninth-end
format: 1
title: "One up without the hammer in the ninth: guard, or come in?"
rules: {game: ice}  # Ten ends, extra ends and the five-rock rule.
position:
  end: 9
  first: coral  # So Coral is to throw the end's first stone, and Mint has the hammer.
  score: {coral: 5, mint: 4}
arms:
  centre guard: {kind: centre guard}
  come in: {kind: draw}
player: ice-master@budget=250
opponent: ice-master@budget=250
hands: [hard]
measure: match
games: 250
play_outs: 4
choosing: {candidates: 8, play_outs: 200, times: 0, later_ends: 100}
