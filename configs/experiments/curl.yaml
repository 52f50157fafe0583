# Do guards work because nothing curls? One guard, on ice with more and more curl.
#   curling experiment curl --out runs/curl
format: 1
experiment: curl
seed: 0
curls: [0, 0.25, 0.5, 0.75, 1]  # Multiples of the competition's.
guard: 2.75  # Metres in front of the button.
hands: [hard, normal, easy]
tries: 4000
search: ice-champion@budget=600
players: [ice-champion@budget=250, hard]
stones_left: [5, 4]  # With an even number, the guard's own team throws next.
play_outs: 1000
