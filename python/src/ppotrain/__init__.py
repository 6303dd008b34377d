"""Drives the ppotrain program. Importing this package registers its environments with Gymnasium.

    import gymnasium, ppotrain
    env = gymnasium.make("ppotrain/Placement-v0", jobs=3, devices=4)

`ppotrain.torch` holds the policy as a PyTorch module, and is imported by itself.
"""

from ._batch import Observation
from ._env import Env, VectorEnv, register
from ._logs import Logs, read_logs
from ._place import Front, place
from ._program import InputError, ProgramError, ProgramWarning

__all__ = [
    "Env",
    "Front",
    "InputError",
    "Logs",
    "Observation",
    "ProgramError",
    "ProgramWarning",
    "VectorEnv",
    "place",
    "read_logs",
    "register",
]

for _name in ("placement", "workflow", "shop", "cluster", "simulator"):
    register(_name)
