#!/usr/bin/env python3
"""Prints a stream of jobs for a flexible shop, as JSON. Needs only Python.

    shop_stream.py SEED [JOBS [MACHINES [LOAD]]]

The test streams are the seeds 1 to 30, at the defaults of 400 jobs, 10 machines and a load of 0.88.
"""

import json
import random
import sys


def stream(seed: int, jobs: int = 400, machines: int = 10, load: float = 0.88, families: int = 5) -> str:
    draw = random.Random(seed)
    speeds = [draw.uniform(0.7, 1.6) for _ in range(machines)]
    gap = 6 * (14 * machines / sum(speeds) + 2.5) / machines / load
    operations = []
    orders = []
    now = 0.0
    for job in range(jobs):
        work = 0.0
        for operation in range(draw.randint(4, 8)):
            base = draw.uniform(4, 24)
            work += base
            for m in sorted(draw.sample(range(machines), draw.randint(1, 4))):
                duration = round(base / speeds[m] * draw.uniform(0.8, 1.2), 1)
                operations.append({"job": job, "operation": operation, "machine": m, "duration": duration})
        orders.append(
            {
                "job": job,
                "release": round(now, 1),
                "due": round(now + work * draw.uniform(1.3, 2.5), 1),
                "weight": draw.choice([1, 2, 2, 2, 4]),
                "family": f"f{draw.randrange(families)}",
            }
        )
        now += draw.expovariate(1 / gap)
    return json.dumps(
        {
            "operations": operations,
            "jobs": orders,
            "machines": [{"machine": m, "power": round(4 * speed**2.5, 1)} for m, speed in enumerate(speeds)],
            "setups": [
                {"from": f"f{a}", "to": f"f{b}", "duration": draw.randint(1, 8)}
                for a in range(families)
                for b in range(families)
                if a != b
            ],
        }
    )


if __name__ == "__main__":
    print(stream(*map(json.loads, sys.argv[1:])))
