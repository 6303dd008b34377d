#!/usr/bin/env python3
"""An observer in Python's standard library alone, with a small environment of its own.

    ppotrain serve --learn --env external --features 1,1,3,1 --name python
    python3 examples/observer.py http://127.0.0.1:7171

Eight jobs go to three machines, of which the faster are dearer. Time is when the last machine is done.
A second argument below 8 cuts each episode short after that many steps.
"""

import json
import os
import random
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Mapping, Sequence
from typing import TypeAlias, TypedDict

JSON: TypeAlias = "Mapping[str, JSON] | Sequence[JSON] | str | float | bool"

MACHINES: list[tuple[float, float]] = [(1.0, 0.2), (2.0, 0.6), (4.0, 2.0)]  # speed, and the price of a second
JOBS: int = 8
PATIENCE: float = 60  # seconds
# Building an opener loads the system's certificates, which takes far longer than a request.
DIRECT: urllib.request.OpenerDirector = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Answer(TypedDict, total=False):
    """What this observer reads of the agent's answers."""

    learning: bool
    finished: bool
    episode: str
    time_weight: float
    instance_seed: str
    candidate: int
    option: int


class EpisodeLost(Exception):
    """The agent no longer has the episode, so a new one must begin."""


def call(agent: str, method: str, request: dict[str, JSON]) -> Answer:
    """Sends one request, and again with a growing delay while the agent is away or busy."""
    headers = {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ.get("PPOTRAIN_TOKEN", "")}
    message = urllib.request.Request(f"{agent}/ppotrain.v1.Agent/{method}", json.dumps(request).encode(), headers)
    delay, heard = 0.02, time.monotonic()
    while True:
        try:
            with DIRECT.open(message, timeout=PATIENCE) as response:
                answer: Answer = json.load(response)
                return answer
        except urllib.error.HTTPError as refusal:
            error = json.load(refusal)
            heard = time.monotonic()
            if error["code"] in ("not_found", "aborted", "failed_precondition"):
                raise EpisodeLost from refusal
            if error["code"] != "unavailable":
                sys.exit(f"{method}: {error['code']}: {error['message']}")
        except OSError as fault:
            if time.monotonic() - heard > PATIENCE:
                sys.exit(f"{agent} does not answer: {fault}")
        time.sleep(delay * random.uniform(0.5, 1.5))
        delay = min(2 * delay, 2)


def play(agent: str, learning: bool, most_steps: int) -> float | None:
    """Plays one episode and returns its objective, or None once the agent has finished learning."""
    begun = call(agent, "Begin", {})
    if begun.get("finished"):
        return None
    episode, weight = begun["episode"], float(begun["time_weight"])
    if learning and not begun.get("instance_seed"):  # it has gone on to serve what it learnt
        call(agent, "End", {"episode": episode})
        return None
    draw = random.Random(begun.get("instance_seed"))  # a learning agent needs the same instance for the same seed
    work = [draw.uniform(0.2, 2) for _ in range(JOBS)]
    waiting, busy, cost, reward = list(range(JOBS)), [0.0] * len(MACHINES), 0.0, 0.0

    def effect(job: int, machine: int) -> list[float]:
        """Returns what a choice adds to the objective, and then to the time and to the cost."""
        seconds = work[job] / MACHINES[machine][0]
        later, dearer = max(busy[machine] + seconds - max(busy), 0), seconds * MACHINES[machine][1]
        return [weight * later + (1 - weight) * dearer, later, dearer]

    for step in range(min(JOBS, most_steps)):
        request: dict[str, JSON] = {
            "episode": episode,
            "step": step,
            "reward": reward,
            "state": [len(waiting) / JOBS],
            "candidates": waiting,
            "features": [work[job] for job in waiting],
            "options": [{"features": [v for m in range(len(MACHINES)) for v in effect(job, m)]} for job in waiting],
        }
        if step == 0:
            request["graph"] = {"features": work, "edges": []}
        action = call(agent, "Step", request)
        job, machine = waiting.pop(int(action["candidate"])), int(action["option"])
        loss, _, dearer = effect(job, machine)
        busy[machine] += work[job] / MACHINES[machine][0]
        cost += dearer
        reward = -loss
    end: dict[str, JSON] = {"episode": episode, "reward": reward, "result": {"time": max(busy), "cost": cost}}
    if waiting:  # the critic estimates the rest from the state, and from the graph, which has not changed
        end.update(truncated=True, state=[len(waiting) / JOBS])
    call(agent, "End", end)
    return weight * max(busy) + (1 - weight) * cost


def main(agent: str = "http://127.0.0.1:7171", most_steps: str = str(JOBS)) -> None:
    """Plays until the agent has finished learning or, if it is not learning, 20 episodes."""
    learning = bool(call(agent, "Describe", {}).get("learning"))
    objectives: list[float] = []
    while learning or len(objectives) < 20:
        try:
            objective = play(agent, learning, int(most_steps))
        except EpisodeLost:
            continue
        if objective is None:
            break
        objectives.append(objective)
    last = objectives[-20:]
    mean = sum(last) / max(len(last), 1)
    print(f"{len(objectives)} episodes; the last {len(last)} have a mean objective of {mean:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
