# Whether the champion's chances come true, against opponents in about the shares of its training.
#   curling experiment calibration --out runs/calibration
format: 1
experiment: calibration
seed: 0
agent: champion@budget=300
games:
  hard: 2100
  normal: 650
  easy: 250
  points@budget=300: 700
  champion@budget=300: 300
