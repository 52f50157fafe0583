# Whether master's chances come true when it plays itself.
#   curling experiment calibration --out runs/calibration
format: 1
experiment: calibration
seed: 2
agent: master
games: {master: 8000}
