"""Refusing a policy or a wrapper that reads a game other than the one being scored."""

import contextlib
import threading
from collections.abc import Iterator

from curling_env.support.errors import InputError


class _Choice(threading.local):
    """What is known of the choice in progress. A context variable would not reach its greenlets.

    Attributes:
        set_up: the `id` of each environment that it has reset, or None if there is no choice.
    """

    set_up: set[int] | None = None


_choice = _Choice()


@contextlib.contextmanager
def choosing() -> Iterator[None]:
    """Mark the code inside as a policy's choice, or its wrappers' work."""
    outer = _choice.set_up
    _choice.set_up = set()
    try:
        yield
    finally:
        _choice.set_up = outer


def note_reset(games: object) -> None:
    """Note that an environment's games were set up. A policy may plan in those."""
    if _choice.set_up is not None:
        _choice.set_up.add(id(games))


def check_read(games: object, what: str) -> None:
    """Refuse to tell a policy of games that it did not set up during this choice."""
    if _choice.set_up is not None and id(games) not in _choice.set_up:
        raise InputError(
            f"The policy or a wrapper reads the {what} of a live environment, which is not the "
            "game being scored; use the observation, a wrapper's own self.env, or a parameter "
            "called action_masks."
        )
