"""Agents that behave in known ways."""

import threading

from curling_env import InputError, Shot


class Wide:
    """Throws every stone off the sheet, exactly."""

    own_hand = "exact"

    def choose(self, state, rng):
        return Shot(0.65, 1.0)


class OneEndOnly(Wide):
    def check_rules(self, rules):
        if rules.ends != 1:
            raise InputError("This agent plays one end.")


class Broken:
    def choose(self, state, rng):
        raise SystemExit("cannot open /secret/folder/weights")


def held():
    """An agent that thinks until it is let go, with the events for "asked" and "let go"."""
    asked, go = threading.Event(), threading.Event()

    class Held(Wide):
        def choose(self, state, rng):
            asked.set()
            go.wait(120)
            return super().choose(state, rng)

    return Held(), asked, go
