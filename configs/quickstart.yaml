# The quickstart's run: the default recipe, cut short.
format: 1
steps: 500_000
evaluation: {times: 10, games: 100}
env: {opponent: {easy: 1, normal: 3, hard: 8}, opening: {empty: 1, random: 7}, reward: win}
ppo: {n_steps: 8, gae_lambda: 0.4, ent_coef: 0.05, optimizer: soap, overlap: true}
