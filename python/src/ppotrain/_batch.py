"""Episodes side by side, as arrays of a fixed shape. The single and the vector environment are both views of this."""

from __future__ import annotations  # Discrete takes a type only from Gymnasium 1.2.2 on

import io
import json
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, cast

import numpy as np
from gymnasium import error, spaces
from numpy.typing import ArrayLike, NDArray

from ._problem import AnyProblem, Reference
from ._program import FilePath, Flag, ProgramError
from ._protocol import Connection, Reply, Start

_MAX_OBSERVATION_BYTES = 1 << 30
_GREATEST = {"time_weight": 1, "weights": 1, "budget_share": 2}


class _Optional(TypedDict, total=False):
    time_weight: NDArray[np.float32]  # [1]
    weights: NDArray[np.float32]  # [objectives]: in its place, if they are given or there are three or four
    budget_share: NDArray[np.float32]  # [1]: in the weight's place, if the environment is limited
    graph: spaces.GraphInstance | tuple[spaces.GraphInstance, ...]
    nodes: NDArray[np.int32]  # [candidates]: each one's node in the graph


class Observation(_Optional):
    """What is on offer, padded with zeros. A vector environment puts the environments' axis first."""

    candidates: NDArray[np.float32]  # [candidates, features]
    options: NDArray[np.float32]  # [candidates, options, features]
    action_mask: NDArray[np.int8]  # [candidates * options]
    state: NDArray[np.float32]  # [features]


class Batch:
    """The latest `observation`, `info` and `reply` are new arrays after every call."""

    observation: Observation
    info: dict[str, NDArray[Any]]
    reply: Reply
    rewards: NDArray[np.float64]  # [environments], or with vector_reward [environments, objectives]

    def __init__(
        self,
        env: AnyProblem,
        count: int,
        *,
        time_weight: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        limited: bool = False,
        budget_share: ArrayLike | None = None,
        graph: bool = False,
        strict: bool = False,
        vector_reward: bool = False,
        max_candidates: int | None = None,
        max_options: int | None = None,
        program: FilePath | None = None,
        **flags: Flag,
    ) -> None:
        if (time_weight if limited else budget_share) is not None:
            raise ValueError("budget_share needs limited=True, which takes no time_weight")
        if weights is not None and (limited or time_weight is not None):
            raise ValueError("weights takes the place of time_weight, and does not go with limited=True")
        self._reference = Reference(env)
        own = {"envs": count, "graph": graph, "limited": limited}
        try:
            self.connection = Connection(program, {**self._reference.flags, **flags, **own})
        except BaseException:
            self._reference.close()
            raise
        if count > 1:
            self.connection.widen()
        hello = self.connection.greeting
        self.objectives = tuple(objective["name"] for objective in hello["objectives"])
        # A goal says which point of the front an episode is after.
        self._goal: Literal["time_weight", "weights", "budget_share"] = "budget_share" if limited else "time_weight"
        goal = budget_share if limited else time_weight
        if weights is not None or len(self.objectives) > 2:
            self._goal = "weights"
            goal = np.ones(len(self.objectives)) if weights is None else weights
        self.count = count
        self.strict = strict
        self.shape = hello["shape"]
        self.candidates = max_candidates or hello["max_candidates"]
        self.options = max_options or hello["max_options"]
        self._graphs: dict[int, spaces.GraphInstance] | None = {} if graph else None
        self._seeds: list[int] = []
        self._episodes = [0] * count  # begun since the seed
        self._instances = np.zeros(count, np.int64)
        self._started = False
        self._vector_reward = vector_reward
        self._paid = np.zeros((count, len(self.objectives)))  # the totals that vector rewards have told of
        try:
            if self._goal == "weights" and time_weight is not None:
                raise ValueError(f"time_weight is for two objectives; for {', '.join(self.objectives)}, give weights")
            self._usual_goals = self._goals = self._checked_goals(0.5 if goal is None else goal)
            self._check_size()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.connection.child.close()
        self._reference.close()

    def instance(self, env: int) -> Any:  # noqa: ANN401
        """Returns the instance of an environment's episode, as a dataset holds it."""
        if not self._started:
            raise error.ResetNeeded("call reset before you ask for the instance")
        if not 0 <= env < self.count:
            raise IndexError(f"the environments are 0 to {self.count - 1}, so there is no {env}")
        stored = self.connection.exchange([], [], list(range(self.count)), dataset=env)["dataset"].tobytes()
        if stored.startswith(b"PK"):
            with np.load(io.BytesIO(stored)) as arrays:
                return dict(arrays)
        if stored.startswith(b"["):
            return json.loads(stored)[0]
        return stored or None

    def _check_size(self) -> None:
        if min(self.candidates, self.options) < 1:
            raise ValueError("give max_candidates and max_options, each at least 1, as the most that a step offers")
        size = 4 * self.count * self.candidates * self.options * self.shape["option"]
        if size > _MAX_OBSERVATION_BYTES:
            raise ValueError(f"an observation of {size} bytes passes the limit of 1 GiB; use fewer environments")

    def _checked_goals(self, given: ArrayLike) -> NDArray[np.float64]:
        if self._goal == "weights":
            return self._checked_weights(given)
        goals = self._for_each(self._goal, np.array(given, np.float64))
        greatest = _GREATEST[self._goal]
        if not ((goals >= 0) & (goals <= greatest)).all():
            raise ValueError(f"{self._goal} is {given!r}; it must be between 0 and {greatest}")
        return goals

    def _checked_weights(self, given: ArrayLike) -> NDArray[np.float64]:
        weights = np.array(given, np.float64)
        shape = (self.count, len(self.objectives))
        if weights.shape not in (shape, shape[1:]):
            raise ValueError(
                f"weights has the shape {weights.shape}; give one for each of {', '.join(self.objectives)}"
            )
        sums = weights.sum(-1, keepdims=True)
        if not ((weights >= 0).all() and (sums > 0).all() and np.isfinite(sums).all()):
            raise ValueError(f"weights is {given!r}; none may be negative, and one must be above 0")
        return np.broadcast_to(weights / sums, shape)

    def _for_each(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        if values.shape not in ((), (self.count,)):
            raise ValueError(f"{name} has the shape {values.shape}; give one value, or one for each environment")
        return np.broadcast_to(values, self.count)

    def spaces(self) -> tuple[spaces.Space[Observation], spaces.Discrete[np.int64]]:
        """Returns one environment's observation space and action space."""

        def features(*shape: int) -> spaces.Box:
            return spaces.Box(np.finfo(np.float32).min, np.finfo(np.float32).max, shape)

        parts: dict[str, spaces.Space[Any]] = {
            "candidates": features(self.candidates, self.shape["candidate"]),
            "options": features(self.candidates, self.options, self.shape["option"]),
            "action_mask": spaces.MultiBinary(self.candidates * self.options),
            "state": features(self.shape["state"]),
            self._goal: spaces.Box(0, _GREATEST[self._goal], self._goals.shape[1:] or (1,)),
        }
        if self._graphs is not None:
            parts["graph"] = spaces.Graph(features(self.shape["node"]), spaces.Discrete(1))
            parts["nodes"] = spaces.Box(0, np.iinfo(np.int32).max, (self.candidates,), np.int32)
        return cast(spaces.Space[Observation], spaces.Dict(parts)), spaces.Discrete(self.candidates * self.options)

    def reset(
        self,
        seeds: Sequence[int | None] | None,
        options: Mapping[str, ArrayLike] | None,
        rng: np.random.Generator,
        mask: NDArray[np.bool_] | None = None,
    ) -> None:
        """Starts every environment, or those of a mask. One with no seed goes on to its next instance."""
        options = options or {}
        if unknown := options.keys() - {"instance", self._goal}:
            raise ValueError(f"unknown options {sorted(unknown)}; there are instance and {self._goal}")
        goals = self._checked_goals(options.get(self._goal, self._usual_goals))
        chosen = self._checked_instances(options["instance"]) if "instance" in options else None
        given = self._checked_seeds(seeds)
        if mask is None:
            mask = np.ones(self.count, bool)
        if not self._started and not mask.all():
            raise error.ResetNeeded("reset all the environments before you reset some of them")
        if not self._seeds:
            self._seeds = rng.integers(1 << 63, size=self.count).tolist()
        envs = mask.nonzero()[0].tolist()
        for env in envs:
            if env in given:
                self._seeds[env] = given[env]
                self._episodes[env] = 0
        self._goals = np.where(mask, goals.T, self._goals.T).T
        self._exchange(self._starts(envs, chosen), [], (~mask).nonzero()[0].tolist())
        self._started = True

    def _checked_seeds(self, seeds: Sequence[int | None] | None) -> dict[int, int]:
        """Returns the seeds that are given, by environment."""
        if seeds is None:
            return {}
        given = {env: operator.index(seed) for env, seed in enumerate(seeds) if seed is not None}
        if len(seeds) != self.count or not all(0 <= seed < 1 << 64 for seed in given.values()):
            raise ValueError(f"expected {self.count} seeds, each None or from 0 to 2**64 - 1, but found {seeds!r}")
        return given

    def _checked_instances(self, instance: ArrayLike) -> NDArray[np.int64]:
        chosen = self._for_each("instance", np.asarray(instance))
        count = self.connection.greeting["instances"]
        last = (count or 1 << 63) - 1
        if chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() > last:
            raise ValueError(f"instance is {instance!r}; it must be a whole number from 0 to {last}")
        return chosen

    def _starts(self, envs: Iterable[int], chosen: NDArray[np.int64] | None = None) -> list[Start]:
        starts: list[Start] = []
        stored = self.connection.greeting["instances"]
        for env in envs:
            seed, instance = self._seeds[env], self._episodes[env]
            if chosen is not None:
                instance = int(chosen[env])
            elif stored:
                instance = int(np.random.default_rng([seed, instance]).integers(stored))
            self._episodes[env] += 1
            self._instances[env] = instance
            self._paid[env] = 0
            starts.append({"env": env, "seed": seed, "instance": instance, self._goal: self._goals[env].tolist()})
        return starts

    def step(self, actions: ArrayLike, restart: NDArray[np.bool_]) -> None:
        """Takes each environment's action, or starts its next episode where `restart` is set."""
        if not self._started:
            raise error.ResetNeeded("call reset before step")
        asked = np.asarray(actions)
        if asked.shape != (self.count,) or asked.dtype.kind not in "iu":
            raise ValueError(f"expected a whole number as the action of each environment, but found {actions!r}")
        asked = np.where(restart, 0, asked.astype(np.int64))
        if asked.min() < 0 or asked.max() >= self.candidates * self.options:
            raise ValueError(f"an action is from 0 to {self.candidates * self.options - 1}, but found {actions!r}")
        # An action that is masked wraps round to one that is on offer.
        candidate = asked // self.options % np.maximum(self.reply["candidate_counts"], 1)
        option = asked % self.options % np.maximum(self._offered[np.arange(self.count), candidate], 1)
        taken = candidate * self.options + option
        if self.strict and (taken != asked).any():
            env = int((taken != asked).argmax())
            raise ValueError(f"action {asked[env]} is masked" + (f" in environment {env}" if self.count > 1 else ""))
        self._exchange(self._starts(restart.nonzero()[0].tolist()), np.stack([candidate, option], 1).ravel().tolist())
        self.info.update(action=taken, masked=taken != asked)
        self.rewards = self.reply["reward"]
        if self._vector_reward:
            totals = np.where(restart[:, None], 0, self.info["objectives"])
            self.rewards = self._paid - totals
            self._paid = totals

    def _exchange(self, starts: list[Start], steps: list[int], holds: Sequence[int] = ()) -> None:
        self.reply = r = self.connection.exchange(starts, steps, holds)
        most = r["candidate_counts"].max(), r["option_counts"].max(initial=0)
        if most[0] > self.candidates or most[1] > self.options:
            self._started = False
            raise ProgramError(
                f"a step offers {most[0]} candidates and {most[1]} options, but there is room for {self.candidates} "
                f"and {self.options}; raise max_candidates or max_options"
            )
        is_candidate = np.arange(self.candidates) < r["candidate_counts"][:, None]
        self._offered = _padded(r["option_counts"], is_candidate)
        is_option = np.arange(self.options) < self._offered[..., None]
        mask = is_option.reshape(self.count, -1)
        self.observation = Observation(
            candidates=_padded_rows(r["candidate_features"], is_candidate, self.shape["candidate"]),
            options=_padded_rows(r["option_features"], is_option, self.shape["option"]),
            action_mask=mask.astype(np.int8),
            state=r["state"].reshape(self.count, -1),
        )
        self.observation[self._goal] = self._goals.astype(np.float32).reshape(self.count, -1)
        self.info = {name: r[name] for name in ("time", "cost", "objective", "budget") if len(r[name])} | {
            "objectives": r["objectives"].reshape(self.count, -1),
            "instance": self._instances.copy(),
            "action_mask": mask.astype(np.int8),
            "nodes": _padded(r["candidate_nodes"], is_candidate, -1),
            "option_ids": _padded(r["option_ids"], is_option, -1),
        }
        self.mask: NDArray[np.bool_] = mask
        if self._graphs is not None:
            self._graphs.update(_graphs(r, self.shape["node"]))
            self.observation["graph"] = tuple(self._graphs[env] for env in range(self.count))
            self.observation["nodes"] = self.info["nodes"].clip(0)
            self.info["new_graph"] = r["node_counts"] > 0


def _padded(values: NDArray[np.int32], present: NDArray[np.bool_], fill: int = 0) -> NDArray[np.int32]:
    padded = np.full(present.shape, fill, np.int32)
    padded[present] = values
    return padded


def _padded_rows(values: NDArray[np.float32], present: NDArray[np.bool_], width: int) -> NDArray[np.float32]:
    row = np.dtype((np.void, 4 * width))  # NumPy moves a row several times as fast when it is one element
    padded = np.zeros((*present.shape, width), np.float32)
    padded.view(row)[..., 0][present] = values.view(row)
    return padded


def _graphs(reply: Reply, width: int) -> dict[int, spaces.GraphInstance]:
    """Returns the graphs that a reply holds, by environment."""
    nodes = reply["node_features"].reshape(-1, width)
    edges = reply["edges"].reshape(-1, 2)
    graphs = {}
    for env in reply["node_counts"].nonzero()[0].tolist():
        n, e = reply["node_counts"][env], reply["edge_counts"][env]
        graphs[env] = spaces.GraphInstance(nodes[:n].copy(), np.zeros(e, np.int64), edges[:e].copy())
        nodes, edges = nodes[n:], edges[e:]
    return graphs
