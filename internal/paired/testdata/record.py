"""Writes scipy.json, which the tests compare with: python record.py > scipy.json"""

import json
import sys

import numpy as np
import scipy
from scipy import stats

rng = np.random.default_rng(1)
tests = []
for n in (1, 2, 5, 9, 13, 14, 30, 50, 51, 120):
    for shift in (0.1, 1.0):
        for places in (5, 0):  # whole numbers have ties and zeros
            d = np.round(2 * rng.normal(shift, size=n), places)
            if d.any():
                tests.append({"d": d.tolist(), "p": float(stats.wilcoxon(d).pvalue)})

sample = np.round(rng.exponential(size=40), 3)
interval = stats.bootstrap((sample,), np.mean, method="percentile", n_resamples=200_000, rng=rng).confidence_interval
json.dump({"scipy": scipy.__version__, "tests": tests, "sample": sample.tolist(), "interval": list(interval)}, sys.stdout)
