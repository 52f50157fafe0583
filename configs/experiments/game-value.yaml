# What the first hammer is worth when master plays itself from the empty sheet.
#   curling experiment game-value --out runs/game-value
format: 1
experiment: game-value
seed: 0
players: [master, master@budget=150]  # The second shows which way more strength moves the result.
hands: [exact, hard, normal, easy]
games: 1000
