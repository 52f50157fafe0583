"""The side of a policy whose wrappers are really stepped, each game on a copy of its own."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curling_env.agents.policies.asker import Asker, stacked_actions
from curling_env.agents.policies.batching import rows_of
from curling_env.agents.policies.chain import Chain
from curling_env.agents.policies.episode import Episode, Question
from curling_env.agents.policies.layers import spaces_of
from curling_env.agents.policies.live import choosing
from curling_env.agents.policies.snapshot import Snapshot
from curling_env.agents.policies.streams import restoring
from curling_env.agents.policies.turns import Played, Positions, Turn
from curling_env.agents.policies.views import View
from curling_env.agents.sides import Side
from curling_env.game.batch import GameBatch
from curling_env.game.batch_inputs import checked_shots
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError

MAX_STEPS_A_THROW = 1000


@dataclass
class _Game:
    """What is kept of one game.

    Attributes:
        throws: those since the policy was last asked.
        asked_at, intended: that position's end and throw, and the shot that it chose.
    """

    episode: Episode
    team: int
    throws: list[Played] = field(default_factory=list)
    asked_at: tuple[int, int] | None = None
    intended: np.ndarray | None = None

    def turns_until(self, now: Positions, row: int, self_play: bool) -> list[Turn]:
        """The turns that an environment would have had since the policy was last asked.

        All but the last were thrown by someone else: a team-mate, or the other team in self-play.
        The policy sees them as it did in training, and its actions there count for nothing.
        """
        turns = []
        since = self.throws[:1] if self.asked_at else []
        intended = self.intended
        for throw in self.throws[len(since) :]:
            if not throw.opening and (throw.own or self_play):
                turns.append(Turn(throw.before, throw.row, self.team, throw.own, since, intended))
                since = []
                intended = None
            since.append(throw)
        return [*turns, Turn(now, row, self.team, True, since, intended)]


class SteppedSide(Side):
    """Plays each game through its own `Episode`, and still calls the policy once for many."""

    remembers = True
    agent: Any

    def __init__(self, agent: Any) -> None:
        super().__init__(agent)
        self._games: dict[int, _Game] = {}
        self._generators: list[Any] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_generators": []}

    def start(self, rows: np.ndarray, games: GameBatch, teams: np.ndarray) -> None:
        """Begin games. A game's wrappers are copied when its first throw is chosen."""
        asker: Asker = self.agent.asker
        keys = games.choice_keys.tolist()
        for row, key, team in zip(rows.tolist(), keys, teams.tolist(), strict=True):
            self._games[row] = _Game(Episode(key ^ team, asker.memory, asker.takes_masks), team)

    def inform(
        self, rows: np.ndarray, before: GameBatch, shots: np.ndarray, after: GameBatch
    ) -> None:
        """Keep a throw for each game's next turn."""
        positions = Positions(before)
        columns = (before.to_throw, before.opening_due, after.end != before.end)
        throwers, openings, scored = (column.tolist() for column in columns)
        corals_points = (after.lead - before.lead).tolist()
        for k, (row, shot) in enumerate(zip(rows.tolist(), shots.copy(), strict=True)):
            game = self._games[row]
            points = corals_points[k] * (1 - 2 * game.team) if scored[k] else None
            own = throwers[k] == game.team
            game.throws.append(Played(positions, k, own, openings[k], shot, points))

    def end(self, rows: np.ndarray) -> None:
        """Forget some games, and with them their copies."""
        for row in rows.tolist():
            self._games.pop(row, None)

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        """The shots that reach the seats. A position that is asked about again gets the same."""
        self.agent.check_rules(games.rules)
        playing = [self._games[row] for row in rows.tolist()]
        places = list(zip(games.end.tolist(), games.thrown.tolist(), strict=True))
        due = [k for k, game in enumerate(playing) if game.asked_at != places[k]]
        if due:
            shots = self._shots(games.take(due), [playing[k] for k in due])
            for k, shot in zip(due, shots, strict=True):
                playing[k].throws = []
                playing[k].asked_at = places[k]
                playing[k].intended = shot
        intended = np.array([game.intended for game in playing])
        return checked_shots(games.widest_rules, intended, len(games))

    def _shots(self, games: GameBatch, playing: list[_Game]) -> np.ndarray:
        rules = self.agent.rules_as_seen(games.rules)
        chain: Chain = self.agent.chain_for(rules)
        now = Positions(games)
        view = self._show(now, chain, rules)
        self_play = chain.self_play
        turns = [game.turns_until(now, row, self_play) for row, game in enumerate(playing)]
        for earlier in (turn.positions for each in turns for turn in each[:-1]):
            if earlier.observations is None:
                self._show(earlier, chain, rules)
        episodes = [game.episode for game in playing]
        lengths = list(map(len, episodes))
        try:
            shots = view.shots(stacked_actions(self._play(chain, episodes, turns)))
        except BaseException:
            for episode, length in zip(episodes, lengths, strict=True):
                episode.rewind(length)
            raise
        return shots if rules is games.rules else games.widest_rules.physics.shot_space.clamp(shots)

    def _show(self, positions: Positions, chain: Chain, rules: Rules) -> View:
        """Fill in what the seats give in some positions."""
        view = View(chain.direct, positions.games, rules)
        positions.observations = rows_of(view.observations)
        positions.masks = view.masks() if self.agent.asker.takes_masks else None
        return view

    def _play(self, chain: Chain, episodes: list[Episode], turns: list[list[Turn]]) -> list[Any]:
        """Take each episode through its turns, and return the action at its last."""
        idle = [episode for episode in episodes if not episode.is_running_here()]
        if idle:
            snapshot = Snapshot(chain.env, chain.direct)
            self._generators = snapshot.generators
        actions: dict[int, Any] = {}
        with choosing(), restoring(self._generators):
            for episode in idle:
                episode.begin(snapshot)
            while due := [k for k, left in enumerate(turns) if left]:
                next_turns = [turns[k].pop(0) for k in due]
                thrown = self._take_turns(chain, [episodes[k] for k in due], next_turns)
                actions.update(zip(due, thrown, strict=True))
        return [actions[k] for k in range(len(episodes))]

    def _take_turns(self, chain: Chain, episodes: list[Episode], turns: list[Turn]) -> list[Any]:
        """Each seat's action. A wrapper may ask the policy once for it, several times or never."""
        space = spaces_of(chain.env)[1]
        replies: list[Any] = [each.send(turn) for each, turn in zip(episodes, turns, strict=True)]
        for _ in range(MAX_STEPS_A_THROW):
            asking = [k for k, reply in enumerate(replies) if isinstance(reply, Question)]
            if not asking:
                return replies
            answers = self.agent.asker.answers([replies[k] for k in asking], space)
            for k, answer in zip(asking, answers, strict=True):
                replies[k] = episodes[k].send(answer)
        raise InputError(
            f"The policy's wrappers took {MAX_STEPS_A_THROW:,} steps without making a throw."
        )
