"""A checkpoint as a PyTorch module. It follows the network's formulas, and shares no code with the program."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.spaces import GraphInstance
from numpy.typing import ArrayLike
from torch import Tensor, nn

from ._batch import Observation
from ._checkpoint import Checkpoint, read_checkpoint
from ._env import register
from ._program import FilePath

__all__ = ["Embedding", "Policy", "Scores"]

_NORM_EPSILON = 1e-5
_MAX_RIVALS = 32  # a candidate attends to this many of the first


class Embedding(NamedTuple):
    """Some graphs, encoded."""

    nodes: Tensor  # [all the graphs' nodes, hidden]
    graphs: Tensor  # [graphs, hidden]
    first_nodes: Tensor  # [graphs]


class Scores(NamedTuple):
    """The four heads' outputs, behind the environments' axis if the observation has one.

    What is not on offer has the lowest finite number as its logit.
    """

    candidates: Tensor  # [candidates]: logits
    options: Tensor  # [candidates, options]: logits, given the candidate
    value: Tensor  # []: of the state
    candidate_values: Tensor  # [candidates]: of the state, once that candidate is chosen

    def log_probabilities(self) -> Tensor:
        """Returns log P(candidate) + log P(option | candidate) for each action."""
        return (self.candidates.log_softmax(-1)[..., None] + self.options.log_softmax(-1)).flatten(-2)

    def greedy(self) -> Tensor:
        """Returns the action that the program takes: the likeliest candidate, and then its likeliest option."""
        candidate = self.candidates.argmax(-1, keepdim=True)
        option = self.options.argmax(-1).gather(-1, candidate)
        return (candidate * self.options.shape[-1] + option)[..., 0]


class Policy(nn.Module):
    """The network. Its parameters have the checkpoint's names, and its matrices are [inputs, outputs]."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.env = checkpoint.env
        self.code = checkpoint.code
        self.settings = checkpoint.settings
        self.network = checkpoint.network
        for name, values in checkpoint.tensors.items():
            *parents, leaf = name.split(".")
            module: nn.Module = self
            for parent in parents:
                if not hasattr(module, parent):
                    module.add_module(parent, nn.Module())
                module = module.get_submodule(parent)
            module.register_parameter(leaf, nn.Parameter(torch.tensor(values)))

    @classmethod
    def load(cls, path: FilePath) -> Policy:
        """Reads a checkpoint, such as runs/default_20_10/models/w55.safetensors."""
        return cls(read_checkpoint(path))

    @property
    def _limited(self) -> bool:
        """A front policy is told a budget, unless it is told the weights."""
        return self.code == "front" and not self.network.conditioned

    def env_arguments(self) -> dict[str, Any]:
        """Returns the keywords with which gymnasium.make or make_vec shows what this policy was trained to see."""
        arguments = {"id": register(self.env), "graph": True, "encode_every": int(self.settings.get("encode-every", 0))}
        if self._limited:
            arguments["limited"] = True
        if self.settings.get("objectives", "time,cost") not in ("time,cost", "any"):
            arguments["objectives"] = self.settings["objectives"]
        if self.network.features.view:
            arguments["features"] = self.network.features.view
        return arguments

    def forward(self, observation: Observation, embedding: Embedding | None = None) -> Scores:
        """Scores an observation of a single or a vector environment. An embedding of its graph saves encoding it."""
        if embedding is None:
            embedding = self.encode(observation)
        widths = self.network.features
        single = observation["state"].ndim == 1
        state = self._read(observation["state"], "state", widths.state).reshape(-1, widths.state)
        envs = len(state)
        count, options = observation["options"].shape[-3:-1]
        offered = self._tensor(observation["action_mask"], torch.bool).reshape(envs, count, options)
        owners = self._tensor(observation["nodes"], torch.long).reshape(envs, count) + embedding.first_nodes[:, None]
        nodes, graphs = embedding.nodes[owners], embedding.graphs[:, None]
        rows = self._read(observation["options"], "option", widths.option).reshape(envs, count, options, -1)
        own, items = self._split(observation["candidates"], envs, count)

        first = self._first("candidate_actor", own, graphs, nodes)
        if self.network.encoder == "attention":
            rivalry = offered[..., 0].sum(-1, keepdim=True) > 1  # a candidate that is alone scores 0
            candidates = self._score("candidate_actor", self._attend(first, items, offered[..., 0])) * rivalry
        else:
            candidates = self._score("candidate_actor", first)
        chosen = torch.cat([state[:, None].expand(-1, count, -1), own], -1)
        scores = Scores(
            _masked(candidates, offered[..., 0]),
            _masked(self._head("option_actor", rows, graphs[:, None], nodes[:, :, None]), offered),
            self._head("candidate_critic", state, embedding.graphs),
            self._head("option_critic", chosen, graphs, nodes),
        )
        return Scores(*(part[0] for part in scores)) if single else scores

    def encode(self, observation: Observation) -> Embedding:
        """Embeds an observation's graphs. The result holds until info["new_graph"] is set, or the parameters change."""
        if "graph" not in observation:
            raise ValueError("the observation has no graph; make the environment with **policy.env_arguments()")
        if self._limited != ("budget_share" in observation):
            raise ValueError("a front policy for budgets needs limited=True, and no other policy can use that")
        shown = observation["graph"]
        graphs: Sequence[GraphInstance] = [shown] if isinstance(shown, GraphInstance) else shown
        sizes = np.array([len(graph.nodes) for graph in graphs])
        first_nodes = sizes.cumsum() - sizes
        member_of = self._tensor(np.arange(len(graphs)).repeat(sizes), torch.long)
        edges = np.concatenate([np.asarray(graph.edge_links) + first for graph, first in zip(graphs, first_nodes)])
        x = self._read(np.concatenate([graph.nodes for graph in graphs]), "node", self.network.features.node)
        if self.network.conditioned and not self.network.features.shows_goal:
            x = torch.cat([x, self._goal(observation, len(graphs))[member_of]], -1)
        if self.network.encoder == "none":
            embedding = self.get_parameter("constant.embedding").expand(len(x), -1)
            goal = x[:, self.network.features.node :]
            x = embedding + goal @ self.get_parameter("constant.slope") if self.network.slope else embedding
        else:
            sources, targets = self._tensor(edges.T, torch.long)
            for layer in range(self.network.layers):
                x = self._gin(f"gin{layer}", x, sources, targets)
        pooled = _pool(x, member_of, len(graphs), self.network.graph_pooling)
        return Embedding(x, pooled, self._tensor(first_nodes, torch.long))

    def _goal(self, observation: Observation, envs: int) -> Tensor:
        """Returns each environment's first weight less the others, and then its third and fourth."""
        given = observation["weights"] if "weights" in observation else observation["time_weight"]
        weights = self._tensor(given).reshape(envs, -1)
        weights = nn.functional.pad(weights, (0, 4 - weights.shape[1]))
        return torch.cat([2 * weights[:, :1] - 1, weights[:, 2 : self.network.objectives]], -1)

    def _gin(self, name: str, x: Tensor, sources: Tensor, targets: Tensor) -> Tensor:
        predecessors = _pool(x[sources], targets, len(x), self.network.neighbour_pooling)
        successors = _pool(x[targets], sources, len(x), self.network.neighbour_pooling)
        hidden = self._affine(f"{name}.hidden", torch.cat([x, predecessors, successors], -1)).relu()
        mixed = self._affine(f"{name}.output", hidden)
        normed = mixed * (mixed.square().mean(-1, keepdim=True) + _NORM_EPSILON).rsqrt()
        return (normed * self.get_parameter(f"{name}.norm.gain") + self.get_parameter(f"{name}.norm.bias")).relu()

    def _head(self, head: str, rows: Tensor, graphs: Tensor, nodes: Tensor | None = None) -> Tensor:
        return self._score(head, self._first(head, rows, graphs, nodes))

    def _first(self, head: str, rows: Tensor, graphs: Tensor, nodes: Tensor | None) -> Tensor:
        context = self._affine(f"{head}.graph", graphs)
        if nodes is not None:
            context = context + self._linear(f"{head}.node", nodes)
        return (self._linear(f"{head}.row", rows) + context).relu()

    def _score(self, head: str, first: Tensor) -> Tensor:
        return self._linear(f"{head}.score", self._affine(f"{head}.hidden", first).relu())

    def _attend(self, first: Tensor, items: Tensor, offered: Tensor) -> Tensor:
        """Lets each candidate see its items, and then the other candidates."""
        head = "candidate_actor"
        own = self._affine(f"{head}.own", first)
        if self.network.features.item:
            inner = (self._affine(f"{head}.item", items) + self._linear(f"{head}.item.row", first)[:, :, None]).relu()
            outer = self._affine(f"{head}.item.hidden", inner).relu()
            used = (items[..., :1] != 0).cumprod(-2)  # up to the first that begins with a zero
            own = own + self._linear(f"{head}.own.items", (outer * used).sum(-2))
        own = own.relu()
        index = torch.arange(own.shape[1], device=own.device)
        is_rival = offered[:, None] & (index < _MAX_RIVALS) & (index != index[:, None])
        logits = self._linear(f"{head}.query", own) @ own.mT / math.sqrt(self.network.hidden)
        rivals = _masked(logits, is_rival).softmax(-1) @ own
        return (self._affine(f"{head}.mixed", own) + self._linear(f"{head}.mixed.rivals", rivals)).relu()

    def _linear(self, name: str, x: Tensor) -> Tensor:
        return x @ self.get_parameter(f"{name}.weight")

    def _affine(self, name: str, x: Tensor) -> Tensor:
        return self._linear(name, x) + self.get_parameter(f"{name}.bias")

    def _split(self, candidates: ArrayLike, envs: int, count: int) -> tuple[Tensor, Tensor]:
        """Returns the candidates' own features, and their items."""
        widths = self.network.features
        rows = self._read(candidates, "candidate", widths.candidate)
        room = widths.items * widths.item
        own, items = rows.reshape(envs, count, -1).split([widths.candidate - room, room], -1)
        return own, items.reshape(envs, count, widths.items, widths.item)

    def _read(self, features: ArrayLike, kind: str, width: int) -> Tensor:
        """Features that the program gained after the checkpoint was made come last, and are left out."""
        rows = self._tensor(features)
        if rows.shape[-1] < width:
            raise ValueError(
                f"the policy reads {width} features of a {kind}, but the observation has {rows.shape[-1]}; "
                "make the environment with **policy.env_arguments()"
            )
        return rows[..., :width]

    def _tensor(self, values: ArrayLike, dtype: torch.dtype | None = None) -> Tensor:
        like = next(self.parameters())
        return torch.as_tensor(values, dtype=dtype or like.dtype, device=like.device)


def _pool(rows: Tensor, owners: Tensor, count: int, pooling: str) -> Tensor:
    """Returns the sum or the average of each owner's rows, and zeros for one that has none."""
    sums = rows.new_zeros(count, rows.shape[-1]).index_add(0, owners, rows)
    return sums if pooling == "sum" else sums / owners.bincount(minlength=count).clamp(min=1)[:, None]


def _masked(logits: Tensor, allowed: Tensor) -> Tensor:
    return logits.masked_fill(~allowed, torch.finfo(logits.dtype).min)
