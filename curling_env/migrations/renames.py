"""Classes and functions that stored pickles name, and that have since moved.

To move one, add a row to `MOVED`. Read whatever users may have stored with `loads`, and give
Stable-Baselines3 a `.zip`'s `moved_attributes` as its `custom_objects`.
"""

import base64
import io
import json
import pickle
from collections.abc import Collection
from typing import Any

MOVED: dict[str, str] = {
    "curling_env.agents.loading.private_imports": "curling_env.agents.files.private_imports",
    "curling_env.agents.loading.policy_agent": "curling_env.agents.policies.policy_agent",
    "curling_env.agents.loading.sb3_policy": "curling_env.agents.policies.sb3_policy",
    "curling_env.agents.loading.sb3_model:SB3Player": (
        "curling_env.agents.policies.registered:ModelAgent"
    ),
    "curling_env.agents.loading.stand_in:StandIn": "curling_env.migrations.policies:StandIn",
    "curling_env.agents.loading.stand_in": "curling_env.agents.policies.copying",
    "curling_env.agents.loading.wrapper_kinds:WrapperKind": "builtins:str",
    "curling_env.agents.loading.wrapper_views": "curling_env.migrations.policies",
    "curling_env.training.anchored_policy": "curling_env.training.sb3.anchored_policy",
    "curling_env.training.sb3_trainer:_BatchNoise": "curling_env.training.sb3.built_in:BatchNoise",
}
"""From the stored name to today's. `module:Name` is one object, and `module` is all of them."""


class Unpickler(pickle.Unpickler):
    """Finds what has moved."""

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}:{name}" in MOVED:
            module, name = MOVED[f"{module}:{name}"].split(":")
        found = super().find_class(MOVED.get(module, module), name)
        if found is pickle.loads:  # A pickle may hold another, as bytes.
            return loads
        return found


def loads(data: bytes) -> Any:
    """`pickle.loads`, which finds what has moved. It runs the code of whoever wrote `data`."""
    return Unpickler(io.BytesIO(data)).load()


def moved_attributes(data: bytes, names: Collection[str] | None = None) -> dict[str, Any]:
    """Those attributes of a Stable-Baselines3 model whose pickles name something that has moved.

    Args:
        data: the member `data` of the model's `.zip`.
        names: the only attributes to look at. By default, all.
    """
    old_modules = {stored.partition(":")[0].encode() for stored in MOVED}
    attributes = {}
    for name, value in json.loads(data).items():
        wanted = names is None or name in names
        if wanted and isinstance(value, dict) and ":serialized:" in value:
            pickled = base64.b64decode(value[":serialized:"])
            if any(module in pickled for module in old_modules):
                attributes[name] = loads(pickled)
    return attributes
