#!/usr/bin/env python3
"""What a user would run instead on a job shop: OR-Tools' CP-SAT with the textbook model. Needs ortools.

    cpsat_baseline.py SECONDS WORKERS JOBSHOP...

Prints each file's name and the best makespan found in that time, or inf if there is none.
"""

import sys
from collections import defaultdict
from pathlib import Path

from ortools.sat.python import cp_model

sys.path.append(str(Path(__file__).parents[1] / "check"))
from schedule_check import read_jobshop


def makespan(jobs: list[list[dict[int, int]]], seconds: float, workers: int) -> float:
    model = cp_model.CpModel()
    machines = defaultdict(list)
    horizon = sum(max(operation.values()) for job in jobs for operation in job)
    finish = model.NewIntVar(0, horizon, "")
    for job in jobs:
        previous = 0
        for durations in job:
            start, end = model.NewIntVar(0, horizon, ""), model.NewIntVar(0, horizon, "")
            model.Add(start >= previous)
            chosen = [model.NewBoolVar("") for _ in durations]
            model.AddExactlyOne(chosen)
            for (machine, length), used in zip(durations.items(), chosen):
                machines[machine].append(
                    model.NewIntervalVar(start, length, end, "")
                    if len(durations) == 1
                    else model.NewOptionalIntervalVar(start, length, end, used, "")
                )
            previous = end
        model.Add(finish >= previous)
    for intervals in machines.values():
        model.AddNoOverlap(intervals)
    model.Minimize(finish)
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    solver.parameters.num_search_workers = workers
    return solver.ObjectiveValue() if solver.Solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE) else float("inf")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    for path in sys.argv[3:]:
        print(Path(path).stem, makespan(read_jobshop(path), float(sys.argv[1]), int(sys.argv[2])), flush=True)
