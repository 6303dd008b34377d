"""The Gymnasium environments."""

from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex, cast

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._batch import Batch, Observation
from ._problem import AnyProblem

Info = dict[str, Any]


def env_id(name: str) -> str:
    return f"ppotrain/{name.capitalize()}-v0"


def register(name: str) -> str:
    """Registers one of the program's environments with Gymnasium, and returns its id, as in ppotrain/Placement-v0."""
    if env_id(name) not in gymnasium.registry:
        gymnasium.register(env_id(name), "ppotrain:Env", vector_entry_point="ppotrain:VectorEnv", kwargs={"env": name})
    return env_id(name)


class _Driven:
    """What a single and a vector environment share."""

    _batch: Batch

    @property
    def feature_names(self) -> dict[str, list[str]]:
        """The columns of a `node`, a `candidate`, an `option` and the `state`, if the environment names them."""
        return self._batch.connection.greeting["features"]

    @property
    def objectives(self) -> tuple[str, ...]:
        """The names of the totals in info["objectives"], and so of what `weights` weighs."""
        return self._batch.objectives

    @property
    def reward_space(self) -> gymnasium.spaces.Box:
        """The space of one environment's rewards under vector_reward=True, as MO-Gymnasium has it."""
        return gymnasium.spaces.Box(-np.inf, np.inf, (self.reward_dim,), np.float64)

    @property
    def reward_dim(self) -> int:
        return len(self.objectives)

    def raw_instance(self, env: int = 0) -> Any:  # noqa: ANN401
        """Returns the instance that an environment is playing: a problem's own value, or a dataset's arrays by name."""
        return self._batch.instance(env)

    @property
    def instances(self) -> int | None:
        """How many instances `data` holds, or None if they are generated."""
        return self._batch.connection.greeting["instances"] or None

    @property
    def pid(self) -> int:
        """The process id of the program."""
        return self._batch.connection.child.pid


class Env(_Driven, gymnasium.Env[Observation, SupportsIndex]):
    """One of the program's environments. An action is candidate * max_options + option.

    The settings are time_weight or weights, limited, budget_share, data, graph, encode_every, strict, vector_reward,
    max_candidates, max_options, program, and any flag of the environment, such as jobs=3. Nothing is rendered.
    """

    def __init__(self, env: AnyProblem, *, render_mode: str | None = None, **settings: Any) -> None:  # noqa: ANN401
        self._batch = Batch(env, 1, **settings)
        self._done = False
        self.observation_space, actions = self._batch.spaces()
        self.action_space = cast(gymnasium.Space[SupportsIndex], actions)

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, ArrayLike] | None = None
    ) -> tuple[Observation, Info]:
        """Starts an episode. The options `instance`, and `time_weight`, `weights` or `budget_share`, hold for it."""
        super().reset(seed=seed)
        self._batch.reset(None if seed is None else [seed], options, self.np_random)
        self._done = False
        return self._shown()

    def step(self, action: SupportsIndex) -> tuple[Observation, Any, bool, bool, Info]:
        if self._done:
            raise gymnasium.error.ResetNeeded("the episode has ended; call reset")
        self._batch.step(np.reshape(cast(int, action), -1), np.zeros(1, bool))
        terminated, truncated = (self._batch.reply[key].item() for key in ("terminated", "truncated"))
        rewards = self._batch.rewards
        reward = rewards.item() if rewards.ndim == 1 else rewards[0]
        self._done = terminated or truncated
        observation, info = self._shown()
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Says which actions are on offer, under the name that maskable learners look for."""
        return cast(NDArray[np.bool_], self._batch.mask[0])

    def close(self) -> None:
        self._batch.close()

    def _shown(self) -> tuple[Observation, Info]:
        parts = cast(dict[str, Sequence[object]], self._batch.observation)
        info = {name: values.item() if values.ndim == 1 else values[0] for name, values in self._batch.info.items()}
        return cast(Observation, {name: values[0] for name, values in parts.items()}), info


class VectorEnv(_Driven, gymnasium.vector.VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """Many episodes in one process, which steps them all in one call, on `threads` threads.

    The step after an episode's last ignores that environment's action, and starts its next episode. The other settings
    are those of Env, and time_weight, weights or budget_share may hold one for each environment.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        env: AnyProblem,
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **settings: Any,  # noqa: ANN401
    ) -> None:
        if AutoresetMode(autoreset_mode) != AutoresetMode.NEXT_STEP:
            raise ValueError(
                f"autoreset_mode is {AutoresetMode(autoreset_mode).value}, but only NextStep is built in; "
                "give it to make_vec in vector_kwargs, with vectorization_mode='sync'"
            )
        if max_episode_steps is not None and max_episode_steps < 1:
            raise ValueError(f"max_episode_steps is {max_episode_steps}; it must be at least 1")
        self._batch = Batch(env, num_envs, **settings)
        self.num_envs = num_envs
        self._limit = max_episode_steps
        self.single_observation_space, self.single_action_space = self._batch.spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._steps, self._done = np.zeros(num_envs, np.int64), np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Mapping[str, ArrayLike] | None = None
    ) -> tuple[Observation, Info]:
        """Starts every episode, or those of the option `reset_mask`. A seed s stands for s, s + 1 and so on.

        A `time_weight` holds until its environment's next reset.
        """
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not mask.any():
            raise ValueError(f"reset_mask is {mask!r}; give a bool for each environment, and at least one True")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        self._batch.reset(seed, options, self.np_random, mask)
        self._steps[mask] = 0
        self._done[mask] = False
        return self._batch.observation, self._info(mask)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info]:
        self._batch.step(actions, self._done)
        terminated = self._batch.reply["terminated"]
        truncated = self._batch.reply["truncated"]
        self._steps = np.where(self._done, 0, self._steps + 1)
        if self._limit is not None:
            truncated |= self._steps >= self._limit
        self._done = terminated | truncated
        return self._batch.observation, self._batch.rewards, terminated, truncated, self._info(np.True_)

    def action_masks(self) -> NDArray[np.bool_]:
        """Says which actions are on offer in each environment."""
        return self._batch.mask

    def close_extras(self, **_: object) -> None:
        if hasattr(self, "_batch"):  # Gymnasium also closes an environment whose settings were refused
            self._batch.close()

    def _info(self, present: NDArray[np.bool_] | np.bool_) -> Info:
        """Gymnasium pairs each key with one that says which environments have it."""
        info = self._batch.info
        return info | dict(zip((f"_{name}" for name in info), np.full((len(info), self.num_envs), present)))
