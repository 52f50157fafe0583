"""The first release's form of the learners recipe, in which PPO, SAC and TD3 share one network."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from curling_env.support.settings import Settings

_Algo = Literal["ppo", "sac", "td3"]
_Section = dict[str, Any]

_TRIALS: dict[_Algo, list[_Section]] = {
    "ppo": [
        {"learning_rate": 1e-3, "log_std_init": -2.5},
        {"learning_rate": 3e-3, "log_std_init": -2.0},
    ],
    "sac": [{"learning_rate": 1e-3, "ent_coef": 0.02}, {"learning_rate": 3e-3, "ent_coef": 0.05}],
    "td3": [
        {"learning_rate": 1e-3, "action_noise": 0.1},
        {"learning_rate": 3e-3, "action_noise": 0.3},
    ],
}
_OTHER_DEFAULTS = {
    "steps": 80_000,
    "points": 4,
    "curve_games": 40,
    "games": 500,
    "model": "last",
    "baselines": ("random", "agents/guard.py:Guard", "easy", "normal", "hard"),
}


class FirstForm(Settings):
    """The keys that only this form has. Training's own config checks what is inside them.

    Attributes:
        trials: changes to each learner's section. Only the learners that it names are trained.
        anchored, anchored_steps: PPO with the anchored policy, trained on the mix of games and on
            Hard from the empty opening alone.
    """

    QUICK: ClassVar[dict[str, Any]] = {
        "steps": 10_000,
        "anchored_steps": 10_000,
        "trials": {algo: [{}] for algo in _TRIALS},
        "tuning_games": 20,
    }

    trials: dict[_Algo, list[_Section]] = Field(_TRIALS, min_length=1)
    env: _Section = Field({"count": 128, "reward": "points"})
    layers: Any = (64, 64)
    ppo: _Section = Field({"gamma": 0.9, "batch_size": 256, "n_epochs": 6, "ent_coef": 0.0})
    sac: _Section = Field({"gamma": 0.9, "gradient_steps": 3})
    td3: _Section = Field({"gamma": 0.9, "gradient_steps": 3})
    anchored: _Section = Field({"gamma": 0.9, "batch_size": 256})
    anchored_steps: Any = 40_000

    @classmethod
    def fits(cls, given: Mapping[str, Any]) -> bool:
        """Whether a recipe is in this form."""
        return "learners" not in given and bool(given.keys() & cls.model_fields.keys())

    @classmethod
    def converted(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The same runs in today's form."""
        form = cls.parse({k: v for k, v in given.items() if k in cls.model_fields}, "The recipe")
        plain = {"env": form.env, "network": {"policy": "mlp", "layers": form.layers}}
        learners = {a.upper(): {"algo": a, **plain, a: getattr(form, a)} for a in form.trials}
        if len(learners) == len(_TRIALS) or "anchored" in given:
            mixed = {"algo": "ppo", "steps": form.anchored_steps, "ppo": form.anchored}
            rote = {**form.env, "opponent": "hard", "opening": "empty"}
            learners["Anchored PPO"] = mixed | {"env": form.env}
            learners["Anchored PPO, by rote"] = mixed | {"env": rote}
        trials = {algo: [{algo: trial} for trial in some] for algo, some in form.trials.items()}
        defaults = _OTHER_DEFAULTS | ({"steps": None} if given.get("cpu_minutes") else {})
        rest = {key: value for key, value in given.items() if key not in cls.model_fields}
        return defaults | rest | {"learners": learners, "trials": trials}
