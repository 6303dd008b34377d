"""Edge offloading: each user's application is a chain of tasks, which run on the phone, in the fog or in the cloud."""

from collections.abc import Sequence

import numpy as np

import ppotrain

PHONE, CLOUD = 0, 3  # devices 1 and 2 are fog nodes
PRICE = (0.0, 1.0, 1.0, 2.0)  # cents for a gigacycle
CPU_WATTS, RADIO_WATTS = 2.0, 1.2  # of a phone
BACKHAUL, CLOUD_DELAY = 8.0, 0.1  # MB/s and seconds, between the fog and the cloud

User = dict[str, list[float]]


class Episode:
    """A device runs one task at a time, and the radio cell and the backhaul each carry one transfer at a time."""

    def __init__(self, users: list[User]) -> None:
        self.users, self.tasks = users, len(users[0]["work"])
        self.done, self.at, self.ready = [0] * len(users), [PHONE] * len(users), [0.0] * len(users)
        self.free = [0.0] * 4  # when each device is; a phone is its user's own
        self.radio = self.backhaul = self.cost = self.energy = 0.0
        self.log: list[tuple[str, str, float, float]] = []

    def effect(self, u: int, device: int) -> tuple[float, float, float, float, float, float]:
        """Returns a user's next task's start, finish, cost and energy, and when the two links would then be free."""
        user, source, now = self.users[u], self.at[u], self.ready[u]
        work, data = user["work"][self.done[u]], user["data"][self.done[u]]
        radio, backhaul, energy = self.radio, self.backhaul, 0.0
        if source == CLOUD != device:
            now = backhaul = max(now, backhaul) + data / BACKHAUL + CLOUD_DELAY
        if (source == PHONE) != (device == PHONE):
            now = radio = max(now, radio) + data / user["radio"][0]
            energy = RADIO_WATTS * data / user["radio"][0]
        if device == CLOUD != source:
            now = backhaul = max(now, backhaul) + data / BACKHAUL + CLOUD_DELAY
        seconds = work / user["speeds"][device]
        if device == PHONE:
            return now, now + seconds, 0.0, energy + CPU_WATTS * seconds, radio, backhaul
        start = max(now, self.free[device])
        return start, start + seconds, PRICE[device] * work, energy, radio, backhaul

    def candidates(self) -> dict[int, Sequence[float]]:
        return {
            u * self.tasks + k: (self.ready[u], sum(user["work"][k:]), user["work"][k], user["data"][k], self.tasks - k)
            for u, (user, k) in enumerate(zip(self.users, self.done))
            if k < self.tasks
        }

    def options(self, task: int) -> dict[int, Sequence[float]]:
        u, offers = task // self.tasks, dict[int, Sequence[float]]()
        user = self.users[u]
        for device in range(4):
            start, finish, cost, energy, _, _ = self.effect(u, device)
            offers[device] = (start, finish - self.ready[u], cost, energy, user["speeds"][device], PRICE[device])
        return offers

    def step(self, task: int, device: int) -> None:
        u = task // self.tasks
        start, finish, cost, energy, self.radio, self.backhaul = self.effect(u, device)
        self.free[device] = self.ready[u] = finish
        self.at[u] = device
        self.done[u] += 1
        self.cost += cost
        self.energy += energy
        self.log.append((f"user{u}.{self.done[u]}", (f"phone{u}", "fog1", "fog2", "cloud")[device], start, finish))

    def totals(self) -> Sequence[float]:
        return sum(self.ready) / len(self.ready), self.cost, self.energy


def earliest(e: Episode, task: int, device: int, prices: Sequence[float]) -> float:
    """The task and the device that finish first."""
    return e.effect(task // e.tasks, device)[1]


def greedy(e: Episode, task: int, device: int, prices: Sequence[float]) -> float:
    """The user who has waited longest, on the device where the task adds least to the weighted totals."""
    u = task // e.tasks
    _, finish, cost, energy, _, _ = e.effect(u, device)
    added = prices[0] * (finish - e.ready[u]) / len(e.users) + prices[1] * cost + prices[2] * energy
    return 1e6 * (e.ready[u] + 1e-3 * u) + added


def ahead(e: Episode, task: int, device: int, prices: Sequence[float]) -> float:
    """As greedy, but it also counts the rest of the application on that device, which may repay a transfer."""
    user = e.users[task // e.tasks]
    work = sum(user["work"][task % e.tasks + 1 :])
    per_second = prices[0] / len(e.users) + prices[2] * CPU_WATTS * (device == PHONE)
    return greedy(e, task, device, prices) + work * (per_second / user["speeds"][device] + prices[1] * PRICE[device])


class Offloading(ppotrain.Problem):
    objectives = ("latency", "cost", "energy")
    rules = (earliest, greedy, ahead)

    def __init__(self, users: int = 4, tasks: int = 6) -> None:
        self.users, self.tasks = users, tasks

    def generate(self, rng: np.random.Generator) -> list[User]:
        servers = [*rng.uniform(2, 5, 2), rng.uniform(8, 12)]
        return [
            {
                "work": rng.lognormal(0, 0.8, self.tasks).tolist(),  # gigacycles
                "data": rng.lognormal(0.5, 0.8, self.tasks).tolist(),  # MB that each task reads
                "speeds": [rng.uniform(0.8, 1.6), *servers],  # GHz
                "radio": [rng.uniform(1, 6)],  # MB/s
            }
            for _ in range(self.users)
        ]

    def start(self, instance: list[User]) -> Episode:
        return Episode(instance)

    def timeline(self, episode: Episode) -> list[tuple[str, str, float, float]]:
        return episode.log
