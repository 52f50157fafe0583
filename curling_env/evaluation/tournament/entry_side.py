"""The side of a tournament entry that plays from a process of its own."""

import numpy as np

from curling_env.agents.names.players import Player
from curling_env.agents.sides import PastThrow, Side, past_throw
from curling_env.evaluation.tournament.entry_process import ForfeitError, process_for
from curling_env.evaluation.tournament.forfeits import Forfeits
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.state import GameState
from curling_env.physics.interface import shot_array


class EntrySide(Side):
    """An entry from a file. Where it is at fault it throws a stand-in, and notes a forfeit."""

    def __init__(self, player: Player, rules: Rules, seed: int, seconds: float) -> None:
        self._name = player.name
        self._seconds = seconds
        self._process = process_for(player)
        self._cpu_seconds = self._process.cpu_seconds
        self._histories: dict[int, list[PastThrow]] = {}
        self._forfeits: list[tuple[int, Forfeits]] = []
        try:
            loaded = self._process.load(player, rules, seed)
        except ForfeitError:  # It is tried again, and blamed, at its throw.
            self.remembers = self.one_game_at_a_time = True
        else:
            self.remembers = loaded.remembers
            # Its process follows one game at a time.
            self.one_game_at_a_time = loaded.one_game_at_a_time or loaded.remembers

    def start(self, rows: np.ndarray, games: GameBatch, teams: np.ndarray) -> None:
        """Begin some games' histories. The process hears of a game at its first throw in it."""
        self._histories |= {row: [] for row in rows.tolist()}

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        """The (k, size) shots, each asked for alone and against the clock."""
        physics = games.rules.physics
        shots: list[object] = []
        for k, row in enumerate(rows.tolist()):
            history = self._histories.get(row, [])
            try:
                shots.append(self._process.shot(games.take([k]), history, self._seconds))
            except ForfeitError as fault:
                self._forfeit(row, fault, games.state(k))
                shots.append(physics.shot_space.low)
        return shot_array(physics, shots)

    def inform(
        self, rows: np.ndarray, before: GameBatch, shots: np.ndarray, after: GameBatch
    ) -> None:
        """Keep a throw for the next question, or send it now if it finished its game."""
        for k, row in enumerate(rows.tolist()):
            if row not in self._histories:
                continue
            self._histories[row].append(past_throw(before, shots, after, k))
            if after.over[k]:
                try:
                    self._process.finish(self._histories[row], self._seconds)
                except ForfeitError as fault:
                    self._forfeit(row, fault, before.state(k))

    def end(self, rows: np.ndarray) -> None:
        """Drop some games' histories."""
        for row in rows.tolist():
            self._histories.pop(row, None)

    def seconds_spent(self, here: float) -> float:
        """The CPU time of the entry's own process since this was last asked."""
        earlier = self._cpu_seconds
        self._cpu_seconds = self._process.cpu_seconds
        return self._cpu_seconds - earlier

    def take_forfeits(self) -> list[tuple[int, Forfeits]]:
        """The forfeits since this was last called, each with its game's row."""
        taken = self._forfeits
        self._forfeits = []
        return taken

    def _forfeit(self, row: int, fault: ForfeitError, position: GameState) -> None:
        cause, reason = fault.args
        self._forfeits.append((row, Forfeits(self._name, cause, 1, reason, position.to_dict())))
        self._histories.pop(row, None)
