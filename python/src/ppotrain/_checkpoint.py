"""Reading a checkpoint file."""

import hashlib
import json
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from ._program import FilePath

_FORMAT, _VERSION = "ppotrain checkpoint", 1


@dataclass(frozen=True)
class Widths:
    """The features that a network reads. A candidate's end in room for `items` items of `item` features each."""

    node: int
    candidate: int
    option: int
    state: int
    items: int = 0
    item: int = 0
    view: str = ""
    extends: str = ""
    shows_goal: bool = False


@dataclass(frozen=True)
class Architecture:
    features: Widths
    hidden: int
    layers: int
    neighbour_pooling: str
    graph_pooling: str
    conditioned: bool = False
    objectives: int = 2  # whose weights a conditioned network is told
    encoder: str = "gin"
    slope: bool = False  # with no encoder, the weight moves the embedding


@dataclass(frozen=True)
class Checkpoint:
    env: str
    code: str
    network: Architecture
    settings: dict[str, str]
    tensors: dict[str, NDArray[np.float32]]


def read_checkpoint(path: FilePath) -> Checkpoint:
    if not Path(path).is_file():
        raise FileNotFoundError(f"{path} is not a file; a run's checkpoints are models/w<code>.safetensors")
    try:
        with safe_open(path, "numpy") as file:
            meta = file.metadata() or {}
            if meta.get("format") != _FORMAT:
                raise ValueError(f"its format is {meta.get('format')!r}, not {_FORMAT!r}")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if int(meta.get("format_version", 0)) > _VERSION:
            raise ValueError(f"format version {meta['format_version']} is newer than {_VERSION}; upgrade this package")
        if meta.pop("sha256", None) != _checksum(meta, tensors):
            raise ValueError("its checksum does not match, so it was damaged or altered")
        settings = json.loads(meta["settings"]) or {}
        return Checkpoint(meta["env"], meta["code"], _architecture(meta["network"]), settings, tensors)
    except (SafetensorError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None


def _checksum(meta: dict[str, str], tensors: dict[str, NDArray[np.float32]]) -> str:
    digest = hashlib.sha256()
    entries = [(key, meta[key].encode()) for key in sorted(meta)]
    for name, data in entries + [(name, tensors[name].tobytes()) for name in sorted(tensors)]:
        digest.update(b"%d:%s%d:%s" % (len(name.encode()), name.encode(), len(data), data))
    return digest.hexdigest()


def _architecture(text: str) -> Architecture:
    """Refuses what it does not know, since leaving a part out would give wrong scores with no sign of it."""
    network = json.loads(text)
    widths = network.pop("features")
    unknown = [
        key for given, kind in ((network, Architecture), (widths, Widths)) for key in given.keys() - _names(kind)
    ]
    if network.get("encoder", "gin") not in ("gin", "attention", "none"):
        unknown.append(network["encoder"])
    if unknown:
        raise ValueError(f"its network has {', '.join(sorted(unknown))}, which this package lacks; upgrade it")
    return Architecture(Widths(**widths), **network)


def _names(kind: type[Architecture | Widths]) -> set[str]:
    return {field.name for field in fields(kind)}
