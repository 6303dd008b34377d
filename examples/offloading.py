"""Edge offloading: each user's application is a graph of tasks, which run on the phone, in the fog or in the cloud."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

import ppotrain

DEVICES = ("phone", "fog1", "fog2", "fog3", "cloud")
PHONE, CLOUD = 0, 4
PRICE = (0.0, 1.0, 1.0, 1.0, 2.0)  # cents for a gigacycle
CPU_WATTS, RADIO_WATTS = 2.0, 1.2  # of a phone
BACKHAUL, CLOUD_DELAY = 8.0, 0.1  # MB/s and seconds, between the fog and the cloud


class Task(TypedDict):
    user: int
    ghz: list[float]  # of each device, for this user
    radio: float  # MB/s
    parents: list[int]
    work: float  # gigacycles
    data: float  # MB from each parent


class Episode:
    """A device runs one task at a time. The radio cell and the backhaul each carry one transfer at a time."""

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks, self.users = tasks, tasks[-1]["user"] + 1
        self.placed: dict[int, tuple[int, float, float]] = {}  # each task's device, start and finish
        self.free = [[0.0] * len(DEVICES) for _ in range(self.users)]  # when each device is, as each user sees it
        self.finish = [0.0] * self.users
        self.left = [sum(task["work"] for task in tasks if task["user"] == user) for user in range(self.users)]
        self.radio = self.backhaul = self.cost = self.energy = 0.0

    def inputs(self, task: Task) -> list[tuple[int, float, float]]:
        return [self.placed[parent] for parent in task["parents"]] or [(PHONE, 0.0, 0.0)]

    def effect(self, task: Task, device: int) -> tuple[float, float, float, float, float, float]:
        """Returns a task's start, finish, cost and energy on a device, and when the two links would then be free."""
        start, radio, backhaul, energy = self.free[task["user"]][device], self.radio, self.backhaul, 0.0
        for source, _, now in self.inputs(task):
            if source == CLOUD != device:
                now = backhaul = max(now, backhaul) + task["data"] / BACKHAUL + CLOUD_DELAY
            if (source == PHONE) != (device == PHONE):
                now = radio = max(now, radio) + task["data"] / task["radio"]
                energy += RADIO_WATTS * task["data"] / task["radio"]
            if device == CLOUD != source:
                now = backhaul = max(now, backhaul) + task["data"] / BACKHAUL + CLOUD_DELAY
            start = max(start, now)
        seconds = task["work"] / task["ghz"][device]
        energy += CPU_WATTS * seconds * (device == PHONE)
        return start, start + seconds, PRICE[device] * task["work"], energy, radio, backhaul

    def ready(self, task: Task) -> float:
        return max(finish for _, _, finish in self.inputs(task))

    def candidates(self) -> ppotrain.Offers:
        return {
            i: (self.ready(task), task["work"], task["data"], self.left[task["user"]], task["radio"])
            for i, task in enumerate(self.tasks)
            if i not in self.placed and all(parent in self.placed for parent in task["parents"])
        }

    def options(self, i: int) -> ppotrain.Offers:
        task, offers = self.tasks[i], {}
        for device, ghz in enumerate(task["ghz"]):
            start, finish, cost, energy, _, _ = self.effect(task, device)
            offers[device] = (start, finish - self.finish[task["user"]], cost, energy, ghz, PRICE[device])
        return offers

    def step(self, i: int, device: int) -> None:
        task, user = self.tasks[i], self.tasks[i]["user"]
        start, finish, cost, energy, self.radio, self.backhaul = self.effect(task, device)
        self.placed[i] = device, start, finish
        for free in [self.free[user]] if device == PHONE else self.free:
            free[device] = finish
        self.finish[user] = max(self.finish[user], finish)
        self.left[user] -= task["work"]
        self.cost += cost
        self.energy += energy

    def totals(self) -> Sequence[float]:
        return sum(self.finish) / self.users, self.cost, self.energy


def earliest(e: Episode, i: int, device: int, prices: Sequence[float]) -> float:
    """The task and the device that finish first."""
    return e.effect(e.tasks[i], device)[1]


def greedy(e: Episode, i: int, device: int, prices: Sequence[float]) -> float:
    """The task that is ready first, on the device with the least weighted finish, cost and energy."""
    _, finish, cost, energy, _, _ = e.effect(e.tasks[i], device)
    weighted: float = prices[0] * finish / e.users + prices[1] * cost + prices[2] * energy
    return 1e9 * e.ready(e.tasks[i]) + 1e3 * i + weighted


def ahead(e: Episode, i: int, device: int, prices: Sequence[float]) -> float:
    """As greedy, but it also counts the rest of the application on that device, which may repay a transfer."""
    task = e.tasks[i]
    per_second = prices[0] / e.users + prices[2] * CPU_WATTS * (device == PHONE)
    per_work: float = per_second / task["ghz"][device] + prices[1] * PRICE[device]
    rest: float = e.left[task["user"]] - task["work"]
    return greedy(e, i, device, prices) + rest * per_work


class Offloading(ppotrain.Problem):
    objectives = ("latency", "cost", "energy")
    rules = (earliest, greedy, ahead)

    def __init__(self, users: int = 4, tasks: int = 6) -> None:
        self.users, self.tasks = users, tasks

    def generate(self, rng: np.random.Generator) -> list[Task]:
        servers, tasks = [*rng.uniform(2, 5, 3), rng.uniform(8, 12)], list[Task]()
        for user in range(self.users):
            ghz = [rng.uniform(0.8, 1.6), *servers]
            radio = rng.uniform(1, 6)
            for k in range(self.tasks):
                parents = user * self.tasks + rng.permutation(k)[: rng.integers(1, 3)]
                work, data = rng.lognormal(0, 0.8, 2)
                tasks.append(Task(user=user, ghz=ghz, radio=radio, parents=parents.tolist(), work=work, data=data))
        return tasks

    def start(self, instance: list[Task]) -> Episode:
        return Episode(instance)

    def timeline(self, e: Episode) -> list[tuple[int, str, float, float]]:
        def name(i: int, device: int) -> str:
            return DEVICES[device] + (str(e.tasks[i]["user"]) if device == PHONE else "")

        return [(i, name(i, device), start, finish) for i, (device, start, finish) in e.placed.items()]
