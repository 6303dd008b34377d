"""A small problem with everything that is optional, and one fault that its settings choose."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np


class Episode:
    def __init__(self, work, fault):
        self.left, self.fault = dict(enumerate(work)), fault
        self.busy, self.bill, self.steps, self.log = [0.0, 0.0], 0.0, 0, []

    def at(self, fault):
        return self.fault == fault and self.steps == 2

    def candidates(self):
        if self.at("list"):
            return list(self.left)
        if self.at("key"):
            return {"a": [1]}
        if self.at("negative"):
            return {-1: [1]}
        if self.at("ragged"):
            return {0: [1], 1: [1, 2]}
        more = [1] if self.at("wider") else []
        return {job: [np.nan if self.at("nan") else work, *more] for job, work in self.left.items()}

    def options(self, job):
        if self.at("no options"):
            return {}
        jitter = random.random() if self.fault == "random" else 0
        return {m: np.array([self.busy[m] + jitter, self.left[job] / (1 + m), 1e6 * m]) for m in range(2)}

    def step(self, job, machine):
        if self.at("raise") or os.path.exists(os.environ.get("FAIL_IF", "")):  # noqa: PTH110
            raise KeyError("no such machine")
        if self.at("exit"):
            sys.exit(3)
        if self.at("die"):
            os._exit(3)
        if self.at("input"):
            input()
        while self.at("hang"):
            time.sleep(0.1)
        if self.fault == "print":
            print("placing", job)
            os.write(1, b"\0\1\2 from C\n")
        work = self.left[job] if self.fault == "endless" else self.left.pop(job)
        self.log.append((job, machine, self.busy[machine], self.busy[machine] + work / (1 + machine)))
        self.busy[machine] += work / (1 + machine)
        self.bill += work * (1 + 2 * machine)
        self.steps += 1

    def totals(self):
        if self.at("short totals"):
            return [1]
        return max(self.busy), np.inf if self.at("infinite") else self.bill


def cheapest(episode, job, machine, prices):
    return machine


class Jobs:
    objectives = ("makespan", "bill")
    rules = (cheapest,)
    max_steps = 100

    def __init__(self, jobs=5, fault=""):
        self.jobs, self.fault = jobs, fault
        if fault == "hang":
            self.max_seconds = 1
        if pids := os.environ.get("PIDS"):
            helper = subprocess.Popen(["sleep", "100"]).pid if fault else ""
            with Path(pids).open("a") as file:
                print(os.getpid(), helper, file=file)

    def generate(self, rng):
        if self.fault == "unseeded":
            rng = np.random.default_rng()
        return {1, 2} if self.fault == "set" else rng.uniform(1, 9, self.jobs)

    def start(self, work):
        return Episode(work, self.fault)

    def timeline(self, episode):
        return episode.log


class Linked(Jobs):
    def graph(self, work):
        return [[amount] for amount in work], [(job, job + 1) for job in range(len(work) - 1)]

    def rewards(self, episode):
        return [0, -1]
