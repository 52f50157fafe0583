format: 1
algo: recorded
steps: 10
cpu_minutes: null
seed: 0
threads: 1
rules:
  stones_per_team: 4
  ends: 2
  extra_ends: false
  hog_rule: false
  free_guard_zone: 0
  physics:
    sheet_width: 360.0
    sheet_length: 660.0
    top_edge: 160.0
    stone_diameter: 26.0
    delivery_y: -420.0
    hog_line: -280.0
    house_radius: 102.0
    base_speed: 120.0
    speed_per_weight: 420.0
    min_weight: 0.25
    max_angle: 0.65
    deceleration: 190.0
    restitution: 0.88
    least_parting_speed: 0.1
hand: hard
evaluation:
  times: 1
  games: 4
  against:
  - random
  opening:
  - empty
  seed: 1
  agent: {}
recorded:
  name: my loop
  settings: {}
