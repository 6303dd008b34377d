"""Checks ppotrain's files with the libraries that its users open them in. Run by peers_test.go."""
import csv
import json
import sys
import zipfile
from pathlib import Path

import numpy as np


def rows(path: Path) -> list[dict[str, str]]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def dataset(path: Path, results: Path) -> None:
    """The dataset has the published layout, and each result follows from its placement."""
    data = np.load(path)
    assert [(key, data[key].dtype, data[key].shape) for key in data] == [
        ("times", np.int32, (3, 4, 4)), ("adj", np.float32, (3, 16, 16)), ("feat", np.float32, (3, 6, 4))]
    assert (np.diagonal(data["adj"], axis1=1, axis2=2) == 1).all() and not np.triu(data["adj"], 1).any()
    assert (data["feat"][:, -1] == [4, 20, 50, 0]).all() and (data["feat"][:, :-1, 3] == 4).all()
    for row in rows(results):
        i, devices = int(row["instance"]), np.array(row["placement"].split(), int)
        needs, (speed, cost, latency, _) = np.tril(data["adj"][i], -1) > 0, data["feat"][i][devices].T
        hops = (needs & (devices[:, None] != devices)).sum(1) + ~needs.any(1)
        time = (data["times"][i].ravel() / speed + hops * latency).sum()
        assert np.allclose([time, cost.sum()], [float(row["time"]), float(row["cost"])]), row
        assert np.bincount(devices, minlength=6)[:5].max() <= 5, row
        if row["code"]:
            assert np.isclose(float(row["objective"]), float(row["w_time"]) * time + float(row["w_cost"]) * cost.sum()), row
    assert {row["method"] for row in rows(results)} == {
        "ppo", "cloud", "nearest", "cheapest", "single", "greedy", "greedy-front", "random", "ga", "nsga2"}


def variants(path: Path, out: Path) -> None:
    """Writes a one-instance dataset again in each way that NumPy can."""
    data = dict(np.load(path))
    for code in "bBhHiIqQefdg":
        for order, name in ("<", "little"), (">", "big"):
            kind = np.dtype(code).newbyteorder(order)
            np.savez(out / f"{kind.kind}{kind.itemsize}_{name}", **{k: v.astype(kind) for k, v in data.items()})
    np.savez_compressed(out / "fortran", **{k: np.asfortranarray(v) for k, v in data.items()})
    np.savez(out / "positional", *data.values())
    np.savez(out / "unbatched", **{k: np.asfortranarray(v[0]) for k, v in data.items()})
    np.savez(out / "extras", note=np.array([{}]), feat=data["feat"][..., :3], adj=np.tril(data["adj"], -1) > 0, times=data["times"])
    for version in 2, 3:
        with zipfile.ZipFile(out / f"version{version}.npz", "w") as archive:
            for key, array in data.items():
                with archive.open(key + ".npy", "w", force_zip64=True) as file:
                    np.lib.format.write_array(file, array, version=(version, 0))


def run(folder: Path) -> None:
    """The checkpoints open, and the events hold each logged number once."""
    from safetensors import safe_open
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    for code in "55", "010":
        with safe_open(folder / "models" / f"w{code}.safetensors", "np") as file:
            meta, tensors = file.metadata(), {key: file.get_tensor(key) for key in file.keys()}
        assert (meta["format_version"], meta["code"], json.loads(meta["settings"])["hidden"]) == ("1", code, "8"), meta
        assert tensors["gin1.hidden.weight"].shape == (24, 8) and tensors["gin1.hidden.weight"].std() > 0.1
        assert all(t.dtype == np.float32 and np.isfinite(t).all() for t in tensors.values())
        assert len(meta["parent"]) == (0 if code == "55" else 64)

        events = EventAccumulator(str(folder / "tensorboard" / f"w{code}")).Reload()
        for log, column, steps in ("train", "mean_return", [1, 2, 3, 4]), ("validation", "objective", [0, 2, 4]):
            scalars, logged = events.Scalars(f"{log}/{column}"), rows(folder / "logs" / f"w{code}.{log}.csv")
            assert [s.step for s in scalars] == [int(r["update"]) for r in logged] == steps, scalars
            assert np.allclose([s.value for s in scalars], [float(r[column]) for r in logged])


if __name__ == "__main__":
    {"dataset": dataset, "variants": variants, "run": run}[sys.argv[1]](*map(Path, sys.argv[2:]))
