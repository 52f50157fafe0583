"""KR-UCT: a tree search over continuous shots, in which nearby shots share their results.

    curling evaluate agents/kr_uct.py --against hard --opening random --games 200
    curling evaluate agents/kr_uct.py --against hard --games 20 --set leaves=play_outs --game ice

The method is that of Yee, Lisý and Bowling, "Monte Carlo Tree Search in Continuous Action Spaces
with Execution Uncertainty" (IJCAI 2016). Every shot in the tree is thrown exactly. The worth of
*intending* one is then estimated from all the shots around it, by kernel regression, with the
hand's error as the kernel. Each visit to a position selects the shot with the best upper confidence
bound. It then either goes down to the position after that shot, or widens this one, with new shots
from where least is known about that shot's misses.

Two things are ours. A position's first shots are the best of `ce.propose_shots`, where the paper
has a generator of its own. And a widening adds `wave` shots, where the paper adds one. For speed,
each game's search is a generator that yields the shots that it wants valued, so that one call of
the simulator serves a whole batch of games.
"""

import math
from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

import curling_env as ce

Request = tuple[ce.GameBatch, np.ndarray]
"""A batch of one game, and (m, size) shots. The answer is Coral's (m,) match scores after them."""
Step = Generator[Request, np.ndarray, np.ndarray]
"""A part of a search, which may make requests before it returns."""
Run = Generator[Request, np.ndarray, None]
"""A whole search."""

EXPLORATION = {"forecast": 0.02, "play_outs": 0.1}
"""The weight of the confidence bound, for each kind of leaf. Play-outs are far noisier."""
ROOT_SHARE = 0.4  # Of the budget, for the root's proposals.
CHILD_SHARE = 0.025  # For those of any other position.
ROOT_KEEPS = 24  # The best proposals, which become a position's first shots.
CHILD_KEEPS = 3
WIDTH = 0.8  # The kernel's standard deviation, as a share of the hand's errors.
REACH = 2.0  # How far a new shot may lie from the selected one, in widths of the kernel.


class Node:
    """A position, and the shots that have been thrown in it.

    Attributes:
        widths: (size,) the kernel's standard deviation in each of a shot's numbers.
        shots: (n, size) each was thrown exactly.
        visits, sums: (n,) how many results each shot has had, and their sum for the thrower.
        density, smoothed: (n,) the visits and the sums of all shots, weighted by the kernel.
        passes: how many visits have come through it.
        children: by a shot's index, the node that it leads to, once a visit has gone there.
    """

    def __init__(self, game: ce.GameBatch, widths: np.ndarray) -> None:
        self.game = game
        self.widths = widths
        self.is_coral = game.to_throw[0] == 0
        self.throws_left = int(game.throws_left[0])
        self.passes = 0
        self.shots = np.empty((0, len(widths)))
        self.visits = self.sums = self.density = self.smoothed = np.empty(0)
        self.children: dict[int, Node] = {}

    def own(self, scores: np.ndarray) -> np.ndarray:
        """The thrower's match scores, from Coral's."""
        return scores if self.is_coral else 1 - scores

    def kernel(self, shots: np.ndarray) -> np.ndarray:
        """(m, n) how like each of some shots is to each of the node's, from 0 to 1."""
        squares = cdist(shots / self.widths, self.shots / self.widths, "sqeuclidean")
        return np.exp(-0.5 * np.minimum(squares, 100))

    def best(self, exploration: float) -> int:
        """The shot with the best upper confidence bound, or for a negative weight the lower."""
        doubt = np.sqrt(math.log(1 + self.density.sum()) / self.density)
        return int((self.smoothed / self.density + exploration * doubt).argmax())

    def add(self, shots: np.ndarray, scores: np.ndarray) -> None:
        """Take in new shots, each with one result, which is Coral's match score."""
        old = len(self.shots)
        values = self.own(scores)
        self.shots = np.concatenate([self.shots, shots])
        self.visits = np.concatenate([self.visits, np.ones(len(shots))])
        self.sums = np.concatenate([self.sums, values])
        kernel = self.kernel(shots)
        to_old = kernel[:, :old]
        self.density = np.concatenate([self.density + to_old.sum(axis=0), kernel @ self.visits])
        self.smoothed = np.concatenate([self.smoothed + values @ to_old, kernel @ self.sums])

    def update(self, index: int, score: np.ndarray) -> None:
        """Give a shot one more result, and its neighbours their shares of it."""
        value = self.own(score)
        (kernel,) = self.kernel(self.shots[index, None])
        self.visits[index] += 1
        self.sums[index] += value
        self.density += kernel
        self.smoothed += kernel * value

    def misses_of(self, index: int, count: int, rng: np.random.Generator) -> np.ndarray:
        """Of some throws that a shot might turn into, the `count` with the least density."""
        errors = np.zeros((2 * count, len(self.widths)))
        errors[:, :2] = rng.uniform(-REACH, REACH, (2 * count, 2))  # A turn is never missed.
        shots = self.game.rules.physics.shot_space.clamp(self.shots[index] + errors * self.widths)
        return shots[(self.kernel(shots) @ self.visits).argsort()[:count]]


class Search:
    """The tree of one decision. `run` grows it, and `shot` is then the answer."""

    def __init__(self, agent: "KRUCT", game: ce.GameBatch, rng: np.random.Generator) -> None:
        self.agent = agent
        self.rng = rng
        self.root = Node(game, agent.kernel_widths(game.rules))
        self.unspent = agent.budget

    @property
    def shot(self) -> np.ndarray:
        """The root's shot with the best lower confidence bound."""
        return self.root.shots[self.root.best(-self.agent.exploration)]

    def run(self) -> Run:
        """Visit the root until the budget is spent."""
        yield from self.begin(self.root, ROOT_SHARE, ROOT_KEEPS)
        while self.unspent >= self.leaf_cost(self.root):
            yield from self.visit(self.root, depth=1)

    def visit(self, node: Node, depth: int) -> Step:
        """Select a shot, and widen around it or go down. Returns Coral's match score."""
        agent = self.agent
        node.passes += 1
        index = node.best(agent.exploration)
        affordable = self.unspent // self.leaf_cost(node)
        is_wide = len(node.shots) > agent.widening * math.sqrt(node.passes) / depth
        can_go_down = node.throws_left > 1 and depth < agent.depth and affordable > 1
        if not (is_wide and can_go_down):
            shots = node.misses_of(index, min(agent.wave, affordable), self.rng)
            scores = yield from self.value(node, shots)
            node.add(shots, scores)
            return scores.mean()
        if index in node.children:
            score = yield from self.visit(node.children[index], depth + 1)
        else:
            self.unspent -= 1
            child = node.children[index] = Node(node.game.play(node.shots[[index]]), node.widths)
            score = yield from self.begin(child, CHILD_SHARE, CHILD_KEEPS)
        node.update(index, score)
        return score

    def begin(self, node: Node, share: float, kept: int) -> Step:
        """Give a new node the best of some proposals. Returns Coral's score after the very best."""
        throws = min(int(share * self.agent.budget), self.unspent)
        count = max(throws // self.leaf_cost(node), 1)
        (shots,) = ce.propose_shots(node.game, count, seed=int(self.rng.integers(2**32)))
        scores = yield from self.value(node, shots)
        best = np.argsort(-node.own(scores), kind="stable")[:kept]
        node.add(shots[best], scores[best])
        return scores[best[0]]

    def value(self, node: Node, shots: np.ndarray) -> Step:
        """Pay for some leaves, and wait for Coral's match scores in them."""
        self.unspent -= len(shots) * self.leaf_cost(node)
        return (yield node.game, shots)

    def leaf_cost(self, node: Node) -> int:
        """The throws that it takes to value one of a node's shots."""
        return node.throws_left if self.agent.leaves == "play_outs" else 1


class KRUCT:
    """The agent. It plays on the table and on ice.

    Args:
        hand: its errors, which whoever runs the game passes in.
        budget: the most throws that one decision simulates, play-outs included.
        leaves: `forecast` asks the value network. `play_outs` finishes the end by a simple rule.
        depth: the most throws that the tree looks ahead. It never looks past the present end.
        widening: after n visits the root has about `widening * sqrt(n)` shots, and a position d
            throws deep has 1 / d of that.
        wave: how many shots a widening adds.
    """

    def __init__(
        self,
        hand: ce.Hand | str = "hard",
        budget: int = 1500,
        leaves: str = "forecast",
        depth: int = 16,
        widening: float = 30,
        wave: int = 12,
    ) -> None:
        if leaves not in EXPLORATION:
            raise ce.InputError(f"leaves is forecast or play_outs, not {leaves!r}.")
        if budget < 16 or min(depth, wave) < 1 or not widening > 0:
            raise ce.InputError(
                "budget must be 16 or more, depth and wave 1 or more, and widening above 0."
            )
        self.hand = ce.Hand.parse(hand)
        self.budget = int(budget)
        self.leaves = leaves
        self.depth = depth
        self.widening = widening
        self.wave = int(wave)
        self.exploration = EXPLORATION[leaves]

    def check_rules(self, rules: ce.Rules) -> None:
        """Load the network before the first decision. It warns of rules that it does not know."""
        if self.leaves == "forecast":
            ce.forecast(ce.GameState.new(rules), hand=self.hand)

    def kernel_widths(self, rules: ce.Rules) -> np.ndarray:
        """The hand's errors. A steadier hand than Hard's still needs some width to search with."""
        least = np.multiply(ce.Hand.parse("hard").in_game(rules.game), 0.5)
        widths = np.maximum(self.hand.in_game(rules.game), least) * WIDTH
        return np.append(widths, 0.01)[: rules.physics.shot_space.size]  # Turns share nothing.

    def choose(self, state: ce.GameState, rng: np.random.Generator) -> ce.Shot | ce.IceShot:
        """The shot that it intends in one position."""
        (search,) = self.search(ce.GameBatch.of([state]), [rng])
        kind = ce.IceShot if state.rules.game == "ice" else ce.Shot
        return kind(*search.shot)

    def choose_batch(self, games: ce.GameBatch) -> np.ndarray:
        """The (k, size) shots that it intends in k positions."""
        rngs = [games.rng(row) for row in range(len(games))]
        return np.array([search.shot for search in self.search(games, rngs)])

    def search(self, games: ce.GameBatch, rngs: Sequence[np.random.Generator]) -> list[Search]:
        """Grow a tree for each game, side by side, and answer their requests together."""
        searches = [Search(self, games.take([row]), rng) for row, rng in enumerate(rngs)]
        answers: dict[Run, Any] = {search.run(): None for search in searches}
        rounds = 0
        while answers:
            by_size: dict[int, dict[Run, Request]] = defaultdict(dict)
            for run, answer in answers.items():
                try:
                    game, shots = run.send(answer)
                except StopIteration:
                    continue
                by_size[len(shots)][run] = game, shots
            answers = {}
            for requests in by_size.values():
                positions, waves = zip(*requests.values(), strict=True)
                asked = ce.GameBatch.concatenate(positions)
                scores = self.leaf_scores(asked, np.array(waves), rounds)
                answers.update(zip(requests, scores, strict=True))
            rounds += 1
        return searches

    def leaf_scores(self, games: ce.GameBatch, shots: np.ndarray, seed: int) -> np.ndarray:
        """(k, m) Coral's expected match score after each of m exact shots in k games."""
        leaves = games.play(shots, seed=seed)
        if self.leaves == "forecast":
            scores = ce.forecast(leaves, hand=self.hand) @ (1, 0.5, 0)
        else:
            scores = play_out(leaves, games.throws_left.repeat(shots.shape[1]) - 1, self.hand)
        return scores.reshape(len(games), -1)


def play_out(games: ce.GameBatch, throws: np.ndarray, hand: ce.Hand) -> np.ndarray:
    """(k,) Coral's match score, roughly, once each game's next `throws` have finished its end."""
    scores = np.empty(len(games))
    rows = np.arange(len(games))
    while True:
        hammer = 2 * games.first - 1  # 1 if Coral has it, which is taken for 0.75 of a point.
        hopes = 1 / (1 + np.exp(-games.lead - 0.75 * hammer))
        scores[rows] = np.where(games.over, (np.sign(games.lead) + 1) / 2, hopes)
        going = throws > 0
        if not going.any():
            return scores
        games = games.take(going)
        games = games.play(hit_or_draw(games), hand=hand)
        rows = rows[going]
        throws = throws[going] - 1


def hit_or_draw(games: ce.GameBatch) -> np.ndarray:
    """(k, size) shots: a hit if the other team lies, or else a draw to the button."""
    physics = games.rules.physics
    draw = physics.aim_at(0, 0)
    firm = 0.9 * physics.shot_space.high[1]
    if isinstance(physics, ce.IcePhysics):
        hits = np.tile(physics.aim_at(0, 0, 1, firm), (len(games), 1))
    else:
        hits = np.tile((0, firm), (len(games), 1))

    stones = games.stones
    squares = np.nan_to_num((stones**2).sum(axis=2), nan=np.inf)
    nearest = np.arange(len(games)), squares.argmin(axis=1)
    x, y = stones[nearest].T
    hits[:, 0] += np.arctan2(x, y - physics.delivery_y)
    lies = squares[nearest] <= physics.counting_radius**2
    theirs = games.teams[nearest] != games.to_throw
    return physics.shot_space.clamp(np.where((lies & theirs)[:, None], hits, draw))
