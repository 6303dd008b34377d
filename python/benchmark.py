"""Measures the steps a second of each vector environment, and of a single one, under random legal actions.

    python python/benchmark.py [SECONDS]

The time includes choosing the actions and starting episodes, but a start does not count as a step.
"""

import sys
import time
import warnings

import gymnasium
import numpy as np

import ppotrain

CASES: list[tuple[str, int, dict[str, int]]] = [
    ("placement", 1, {"jobs": 3, "devices": 4}),
    ("placement", 64, {"jobs": 3, "devices": 4}),
    ("placement", 64, {"jobs": 20, "devices": 10}),
    ("placement", 64, {"jobs": 20, "devices": 10, "graph": True}),
    ("workflow", 64, {}),
    ("cluster", 64, {}),
]


def steps_per_second(name: str, count: int, settings: dict[str, int], seconds: float) -> float:
    envs = gymnasium.make_vec(ppotrain.register(name), count, None, None, None, **settings)
    rng = np.random.default_rng(1)
    observation, _ = envs.reset(seed=1)
    steps = 0
    start = time.perf_counter()
    while (spent := time.perf_counter() - start) < seconds:
        mask = observation["action_mask"]
        steps += int(mask.any(1).sum())
        observation, *_ = envs.step((mask * (1 + rng.random(mask.shape, np.float32))).argmax(1))
    envs.close()
    return steps / spent


if __name__ == "__main__":
    warnings.simplefilter("ignore", ppotrain.ProgramWarning)
    for name, count, settings in CASES:
        rate = steps_per_second(name, count, settings, float(sys.argv[1]) if sys.argv[1:] else 2)
        print(f"{count} x {name} {settings}: {rate:,.0f} steps a second", flush=True)
