"""The studies that `curling experiment` knows by name."""

from curling_env.experiments.catalogue import Catalogue, Experiment

GUARD_STUDY = {
    "cover": Experiment("studies.guards.cover", "Does a guard cover a stone completely?"),
    "moving": Experiment("studies.guards.moving", "How hard is it to move a covered stone?"),
    "second-stone": Experiment(
        "studies.guards.second_stone", "A guard, or a second stone in the house?"
    ),
    "last-stones": Experiment(
        "studies.guards.last_stones", "When ahead, finish behind a guard or in front?"
    ),
    "lone-stone": Experiment(
        "studies.guards.lone_stone", "What does a lone, unguarded stone cost?"
    ),
    "weight": Experiment("studies.guards.weight", "Does extra weight on a take-out cost points?"),
    "hammer": Experiment(
        "studies.guards.hammer", "What is the hammer worth, and should end 1 be blanked?"
    ),
    "guard-bonus": Experiment(
        "studies.guards.guard_bonus", "Does the computer gain from its guard bonus?"
    ),
    "learned-guards": Experiment(
        "studies.guards.learned_guards", "Do learned players find guards?"
    ),
    "no-guards": Experiment(
        "studies.guards.no_guards", "What does a search lose if it may not guard?"
    ),
    "other-rules": Experiment(
        "studies.guards.other_rules", "What do a free guard zone and six stones change?"
    ),
    "sensitivity": Experiment(
        "studies.guards.sensitivity", "Do the findings rest on values that we chose?"
    ),
}
"""The parts of `all`, in the report's order. They share one recipe."""

EXPERIMENTS: dict[str, Experiment] = {
    **GUARD_STUDY,
    "agent-guards": Experiment(
        "studies.guards.agent_guards", "Does my agent guard? `curling guards` runs this."
    ),
    "curl": Experiment("studies.curl.study", "Do guards work because nothing curls? On ice."),
    "guard-rules": Experiment(
        "studies.guards.guard_rules", "What do the free guard zone and no-tick do? On ice."
    ),
    "leaderboard": Experiment("studies.players.leaderboard", "How strong is each built-in player?"),
    "budget": Experiment(
        "studies.players.budget", "How strong is each agent for the throws that it simulates?"
    ),
    "forecast": Experiment("studies.players.forecast", "Do the chances of ce.forecast come true?"),
    "decisive": Experiment(
        "studies.players.decisive", "Which settings make games between strong players decisive?"
    ),
    "calibration": Experiment(
        "studies.players.calibration", "Do the chances that a search reports come true?"
    ),
    "win-table": Experiment(
        "studies.players.win_table", "What is the chance to win, by end, lead and hammer?"
    ),
    "game-value": Experiment(
        "studies.players.game_value", "Is the game a win for the first hammer, or a draw?"
    ),
    "learners": Experiment(
        "studies.players.learners", "How do seven learners compare under one budget?"
    ),
    "practice": Experiment(
        "studies.players.practice", "Does it help to practise the positions that a review found?"
    ),
    "exploits": Experiment(
        "studies.players.exploits", "How far can a best response exploit each player?"
    ),
}

CATALOGUE = Catalogue(EXPERIMENTS, groups={"all": GUARD_STUDY})
