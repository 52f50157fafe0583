# Whether ice-master's chances come true when it plays itself over ten ends.
#   curling experiment configs/experiments/ice-calibration.yaml --out runs/ice-calibration
format: 1
experiment: calibration
seed: 0
agent: ice-master
rules: {game: ice}
opening: empty
games: {ice-master: 200}
less_luck: true
