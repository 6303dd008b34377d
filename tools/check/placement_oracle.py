#!/usr/bin/env python3
"""Independent yardstick for the placement problem. Needs numpy and scipy.

    placement_oracle.py DATASET.npz > DATASET.optimum.csv

Prints, for each instance and each of the eleven weights, the proven minimum of
w_time * time + w_cost * cost (a mixed-integer program solved by HiGHS) and the
value of the best placement that uses a single device.
"""

import sys

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_matrix

SPEED, COST, LATENCY = 0, 1, 2

Reals = NDArray[np.float64]
Indices = NDArray[np.intp]


def edges_of(adj: Reals) -> tuple[Indices, ...]:
    """Returns (task, predecessor) index arrays."""
    return np.nonzero(np.tril(adj, -1))


def evaluate(times: Reals, adj: Reals, feat: Reals, device_of: ArrayLike) -> tuple[float, float]:
    """Returns (time, cost) of placing task i on device_of[i]."""
    work = times.ravel().astype(float)
    device_of = np.asarray(device_of)
    task, pred = edges_of(adj)
    hops = np.bincount(task, device_of[task] != device_of[pred], len(work))
    hops += np.bincount(task, minlength=len(work)) == 0
    f = feat[device_of].astype(float)
    return (work / f[:, SPEED] + hops * f[:, LATENCY]).sum(), f[:, COST].sum()


def undominated(feat: Reals) -> list[int]:
    """Indices of one device per kind that no other device beats on every feature."""
    kinds, first = np.unique(feat[:, :3] * [-1, 1, 1], axis=0, return_index=True)
    return [i for k, i in zip(kinds, first) if (kinds <= k).all(1).sum() == 1]


def optimum(times: Reals, adj: Reals, feat: Reals, w_time: float, w_cost: float) -> Indices:
    """Returns an optimal device index per task."""
    keep = np.array(undominated(feat))
    f = feat[keep].astype(float)
    work = times.ravel().astype(float)
    task, pred = edges_of(adj)
    n, d, e = len(work), len(keep), len(task)
    root = np.bincount(task, minlength=n) == 0
    # x[t,k] = 1 puts t on k; y[edge,k] >= x[task,k] - x[pred,k] pays k's latency.
    unary = w_time * (work[:, None] / f[:, SPEED] + root[:, None] * f[:, LATENCY]) + w_cost * f[:, COST]
    c = np.concatenate([unary.ravel(), np.tile(w_time * f[:, LATENCY], e)])
    x = np.arange(n * d)
    k = np.tile(np.arange(d), e)
    row = np.arange(e * d)
    one_device = coo_matrix((np.ones(n * d), (x // d, x)), (n, len(c)))
    columns = np.concatenate([n * d + row, np.repeat(task, d) * d + k, np.repeat(pred, d) * d + k])
    crossing = coo_matrix((np.repeat([1, -1, 1], e * d), (np.tile(row, 3), columns)), (e * d, len(c)))
    result = milp(
        c,
        integrality=np.arange(len(c)) < n * d,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
        constraints=[LinearConstraint(one_device, 1, 1), LinearConstraint(crossing, 0, np.inf)],
    )
    if result.status != 0:
        raise RuntimeError(result.message)
    chosen: Indices = result.x[: n * d].reshape(n, d).argmax(1)
    return keep[chosen]


def main(path: str) -> None:
    data = np.load(path)
    print("instance,code,optimum,optimum_time,optimum_cost,best_single_device")
    for i, (times, adj, feat) in enumerate(zip(data["times"], data["adj"], data["feat"])):
        singles = np.array([evaluate(times, adj, feat, np.full(times.size, k)) for k in undominated(feat)])
        for tenths in range(11):
            w = np.array([tenths, 10 - tenths]) / 10
            point = evaluate(times, adj, feat, optimum(times, adj, feat, *w))
            figures = w @ point, *point, (singles @ w).min()
            print(i, f"{tenths}{10 - tenths}", *(f"{figure:.4f}" for figure in figures), sep=",")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
