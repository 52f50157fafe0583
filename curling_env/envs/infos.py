"""A step's reports as `info`: one dict of arrays for Gymnasium, or a dict a row for SB3."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from curling_env.envs.stepping import DELIVERED, INTENDED, LEAD_OFF, REPLY, SECOND_REPLY

Info = dict[str, Any]


def _columns(reports: np.ndarray, names: Sequence[str]) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """Each key of `info`, with its values and the rows that have it."""
    shots, replies = reports["shots"], reports["replies"].copy()
    threw, finished = reports["threw"].copy(), reports["finished"].copy()
    opponents = np.empty(len(reports), object)
    opponents[finished] = np.array(names, object)[reports["opponent"][finished]]
    return [
        ("intended_shot", shots[:, INTENDED], threw),
        ("delivered_shot", shots[:, DELIVERED], threw.copy()),
        ("opponent_shot", shots[:, REPLY], replies > 0),
        ("opponent_second_shot", shots[:, SECOND_REPLY], replies > 1),
        ("end_points", reports["end_points"], reports["scored"].copy()),
        ("score", reports["score"], finished),
        ("is_success", reports["success"], finished.copy()),
        ("opponent", opponents, finished.copy()),
    ]


def _masked(columns: list[tuple[str, np.ndarray, np.ndarray]]) -> Info:
    info = {}
    for key, values, rows in columns:
        if rows.any():
            info[key], info[f"_{key}"] = values, rows
    return info


def vector_info(reports: np.ndarray, names: Sequence[str]) -> Info:
    """Arrays with `_key` masks. As in Gymnasium's own, a key that no row has is left out."""
    return _masked(_columns(reports, names))


def same_step_info(reports: np.ndarray, finals: np.ndarray, names: Sequence[str]) -> Info:
    """The same, with the rows that finished told under `final_obs` and `final_info`."""
    columns, finished = _columns(reports, names), reports["finished"].copy()
    if not finished.any():
        return _masked(columns)
    final_info = _masked([(key, values, rows & finished) for key, values, rows in columns])
    going = {key: (values, rows & ~finished) for key, values, rows in columns}
    replies, replied = going["opponent_shot"]
    replies = np.where(finished[:, None], reports["shots"][:, LEAD_OFF], replies)
    going["opponent_shot"] = (replies, replied | reports["led_off"])
    final_obs = np.empty(len(reports), object)
    final_obs[finished] = np.fromiter(finals[finished], object)
    ended = [("final_obs", final_obs, finished), ("final_info", final_info, finished.copy())]
    return _masked([(key, *pair) for key, pair in going.items()] + ended)  # type: ignore[operator]


def opening_infos(shots: np.ndarray, thrown: np.ndarray) -> list[Info]:
    """What `reset` says of each of k new games, from the opponent's (k, 2) shots, if thrown."""
    pairs = zip(shots.copy(), thrown.tolist(), strict=True)
    return [{"opponent_shot": shot} if has else {} for shot, has in pairs]


def row_infos(reports: np.ndarray, names: Sequence[str]) -> list[Info]:
    """A dict for each row of a step in which every row threw."""
    shots, replies = reports["shots"], reports["replies"]
    # Nearly every row has just these three keys, so the rest are put right afterwards.
    infos: list[Info] = [
        {"intended_shot": intended, "delivered_shot": delivered, "opponent_shot": reply}
        for intended, delivered, reply in zip(
            shots[:, INTENDED], shots[:, DELIVERED], shots[:, REPLY], strict=True
        )
    ]
    for row in np.flatnonzero(replies == 0).tolist():
        del infos[row]["opponent_shot"]
    for key, values, mask in _columns(reports, names)[3:]:
        rows = np.flatnonzero(mask)
        chosen = values[rows] if values.ndim > 1 else values[rows].tolist()
        for row, value in zip(rows.tolist(), chosen, strict=True):
            infos[row][key] = value
    return infos
