# Whether master's chances come true when it plays itself.
#   curling experiment calibration --out runs/calibration
format: 1
experiment: calibration
seed: 0
agent: master
games: {master: 8000}
play_outs: 40  # of each throw in the last end that was given a chance of 10% to 90%
less_luck: false
rules: {}
opening: mixed
