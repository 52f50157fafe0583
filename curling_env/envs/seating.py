"""How an environment gives up its place to a seat, so that its wrappers can be played under."""

import inspect
import pickle
from pathlib import PurePath
from typing import Any

from gymnasium import spaces

from curling_env.agents.policies.pickling import PICKLE_ERRORS, PicklesAlone
from curling_env.agents.policies.stamps import stamp_origin
from curling_env.envs.batch import EnvBatch, make_spaces
from curling_env.envs.seat import Seat, SeatOptions

_STAMPED = ("self_play", "task")
"""The options that decide what a policy with a memory sees in one episode."""


class _Wrappers(PicklesAlone):
    """Holds a wrapped environment, which is then pickled as a policy's is."""

    def __init__(self, env: Any) -> None:
        self.env = env


class HasSeat:
    """What the single, vector and Stable-Baselines3 forms offer to a policy that is scored."""

    _batch: EnvBatch
    render_mode: str | None

    def _new_spaces(self) -> tuple[spaces.Box, spaces.Box]:
        """One game's spaces, stamped so that a model's file will tell of this environment."""
        options = self._batch.options
        seen, action = make_spaces(options.rules)
        stamp_origin(seen, {key: getattr(options, key) for key in options.changed_of(*_STAMPED)})
        return seen, action

    def new_seat(self) -> Seat:
        """What stands in the place of this environment, or of one of its rows."""
        options = self._batch.options
        told = SeatOptions(
            reward=options.reward,
            self_play=options.self_play,
            one_throw=options.task is not None,
            info=options.info,
            drawn=() if options.hidden else tuple(options.randomize.to_dict()),
            opponent=PurePath(self._batch.opponents.names[0]).name,
        )
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        if "num_envs" in public:
            seen, action = make_spaces(options.rules)
            public = {"observation_space": seen, "action_space": action}
        return Seat(options.rules, told, public | {"render_mode": self.render_mode})

    @property
    def pickled_with_wrappers(self) -> bytes | str:
        """For a batch's parent process, this row's wrappers around a seat, or else what failed.

        An environment has no link to its wrappers, so they are found as the callers that passed
        the request inwards. An exception would end the subprocess, so none is raised.
        """
        outermost: Any = self
        frame = inspect.currentframe().f_back  # type: ignore[union-attr]
        while frame is not None and frame.f_code.co_name == "get_wrapper_attr":
            outermost = frame.f_locals["self"]
            frame = frame.f_back
        try:
            return pickle.dumps(_Wrappers(outermost))
        except PICKLE_ERRORS as error:
            return f"{type(error).__name__}: {error}"
