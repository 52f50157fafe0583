import curling_env as ce


def position(coral=(), mint=(), **fields):
    """A state from each team's (x, y) pairs."""
    teams = (("coral", coral), ("mint", mint))
    stones = [{"team": team, "x": x, "y": y} for team, spots in teams for x, y in spots]
    return ce.GameState.from_dict({"stones": stones, **fields})


AWAY = ce.Shot(0.65, 1.0)
BUTTON = ce.Shot(0.0, 0.6655)
