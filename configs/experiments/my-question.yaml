# A question of your own; docs/reference/settings.md describes every key.
#   curling experiment configs/experiments/my-question.yaml --out runs/my-question
format: 1
title: Mint lies on the button. Should Coral hit it, or freeze to it?
position:
  thrown: 2  # So this is the end's third throw, and Coral lacks the hammer.
  stones:
    - {team: mint, x: 0, y: 0}
arms:  # The first is compared with each of the others.
  hit and stay: {kind: take-out, lies: 1}
  freeze: {kind: freeze}
  the guide's 80%: {shot: {angle: 0, weight: 0.8}}
player: points@budget=400
opponent: hard
hands: [hard, normal, easy]
games: 300
play_outs: 4
measure: points
matters: 0.1
