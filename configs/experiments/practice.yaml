# `curling experiment practice`: train, review, and train on with and without the review's positions.
format: 1
experiment: practice
seed: 0
seeds: 3
against: hard

training: {format: 2}  # Any keys of a training config. The rest are that format's defaults.
first_steps: 400_000
further_steps: 300_000

review_games: 500
play_outs: 262_144
position_share: 0.25

games: 10_000
