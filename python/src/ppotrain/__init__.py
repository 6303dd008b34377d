"""Drives the ppotrain program. Importing this package registers its environments with Gymnasium.

    import gymnasium, ppotrain
    env = gymnasium.make("ppotrain/Placement-v0", jobs=3, devices=4)

`train`, `evaluate` and `solve` take a `Problem` of your own. `ppotrain.torch` holds the policy as a PyTorch module,
and is imported by itself.
"""

from ._batch import Observation
from ._env import Env, VectorEnv, register
from ._logs import Logs, read_logs
from ._place import Front, place
from ._problem import Episode, Offers, Problem, Rule
from ._program import InputError, ProgramError, ProgramWarning
from ._study import Evaluation, evaluate, solve, train

__all__ = [
    "Env",
    "Episode",
    "Evaluation",
    "Front",
    "InputError",
    "Logs",
    "Observation",
    "Offers",
    "Problem",
    "ProgramError",
    "ProgramWarning",
    "Rule",
    "VectorEnv",
    "evaluate",
    "place",
    "read_logs",
    "register",
    "solve",
    "train",
]

for _name in ("placement", "workflow", "shop", "cluster", "simulator"):
    register(_name)
