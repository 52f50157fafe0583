"""What the server allows, and how it says no."""

from collections.abc import Callable
from dataclasses import dataclass

from curling_env.support.errors import InputError
from curling_env.support.files import MAX_TEXT_BYTES

Clock = Callable[[], float]
"""Seconds that never go back."""


class Refusal(InputError):
    """A request that changes nothing. `code` and `details` are for programs, `status` for HTTP."""

    def __init__(
        self, code: str, message: str, status: int = 400, details: dict[str, object] | None = None
    ) -> None:
        super().__init__(message)
        self.code = code
        self.status = status
        self.details = details or {}

    @classmethod
    def of(cls, error: InputError) -> "Refusal":
        """Any user's mistake as a refusal."""
        return error if isinstance(error, cls) else cls("bad_request", str(error))


@dataclass(frozen=True)
class RateLimit:
    """`burst` at once, and then `per_second`."""

    burst: int
    per_second: float


@dataclass(frozen=True)
class Limits:
    """Counts, bytes and seconds. A classroom of 40 uses under a fifth of each limit on an address.

    Attributes:
        request_bytes: the size of a request.
        file_bytes: the size of a record or a position.
        log_bytes: the size of a DigitalCurling log, which may hold every stone's path.
        requests_per_address: requests from one address.
        games: local games. At the limit, a new one replaces one that is finished or abandoned.
        games_per_address: local games from one address.
        game_idle: the seconds after which an untouched game expires.
        game_abandoned: the seconds after which an untouched game may be replaced.
        thinking: the seconds that an agent may take in a local game.
        message_bytes: the size of a room's message. A larger one closes the connection with 1009.
        messages: on one connection. Any more get `too_fast`, and it is closed.
        unsent_messages: waiting for a slow reader, whose connection is then closed.
        wrong_codes_per_address: after these any code gets `too_fast`, though a token still works.
        connections: to rooms. Any more get `too_many`, as with the next four.
        connections_per_address: from one address.
        rooms: open at once.
        rooms_per_address: opened from one address.
        watchers_per_room: connections without a seat.
        results_per_room: the finished games that a room keeps. The oldest is forgotten first.
        lost_seats: those whose results are remembered. The oldest is forgotten first.
        first_message: the seconds of silence before a new connection gets `too_slow`.
        heartbeat: the seconds between heartbeats, for a client that asks for them.
        missed_heartbeats: how many may go unanswered before the connection is closed.
        countdown: the seconds before a game starts.
        turn: the seconds for a throw, from when the last one has been shown.
        grace: the seconds for which a dropped player's seat is kept.
        waiting_host_grace: the same for a host before a game, or for one who does not play.
        room_idle: the seconds after which a room in which nobody has done anything closes.
    """

    request_bytes: int = 16_384
    file_bytes: int = MAX_TEXT_BYTES
    log_bytes: int = 16_000_000
    requests_per_address: RateLimit = RateLimit(4000, 300)
    games: int = 2000
    games_per_address: int = 500
    game_idle: float = 12 * 3600
    game_abandoned: float = 15 * 60
    thinking: float = 60

    message_bytes: int = 4096
    messages: RateLimit = RateLimit(100, 20)
    unsent_messages: int = 500
    wrong_codes_per_address: RateLimit = RateLimit(200, 0.5)
    connections: int = 2000
    connections_per_address: int = 600
    rooms: int = 1000
    rooms_per_address: int = 300
    watchers_per_room: int = 200
    results_per_room: int = 100
    lost_seats: int = 2000
    first_message: float = 10
    heartbeat: float = 1.5
    missed_heartbeats: int = 3
    countdown: float = 3
    turn: float = 20
    grace: float = 30
    waiting_host_grace: float = 300
    room_idle: float = 30 * 60


class RateLimiter:
    """Token buckets of one rate, one for each key."""

    def __init__(self, rate: RateLimit, clock: Clock) -> None:
        self._rate = rate
        self._clock = clock
        self._spent: dict[object, tuple[float, float]] = {}

    def _used(self, key: object) -> float:
        """How many tokens a key's bucket lacks just now."""
        if key not in self._spent:
            return 0.0
        used, when = self._spent[key]
        refilled = (self._clock() - when) * self._rate.per_second
        return max(0.0, used - refilled)

    def has_room(self, key: object = None) -> bool:
        """Whether a key's bucket has a token left."""
        return self._used(key) + 1 <= self._rate.burst

    def spend(self, key: object = None) -> bool:
        """Take one token, if there is one."""
        used = self._used(key) + 1
        if used > self._rate.burst:
            return False
        self._spent[key] = used, self._clock()
        return True

    def sweep(self) -> None:
        """Forget the buckets that are full again."""
        self._spent = {key: spent for key, spent in self._spent.items() if self._used(key)}
