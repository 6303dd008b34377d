#!/usr/bin/env python3
"""A fully batched PyTorch PPO for the placement problem: the speed baseline.

    torch_baseline.py --jobs 20 --devices 10 --updates 30 [--test DATASET.npz]

It encodes each graph once per episode and steps all environments as tensors.
Prints seconds per update and, given a dataset with its .optimum.csv beside it,
the greedy policy's mean gap to the optimum. Needs numpy and torch.
"""

import argparse
import csv
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

Tensors = Sequence[Tensor]


def generate(
    rng: np.random.Generator, count: int, jobs: int, devices: int, speeds: list[int], work: tuple[int, int]
) -> Tensors:
    """Returns work [B,N], predecessors [B,N,2] (-1 for none) and devices [B,D,3]."""
    task = np.arange(jobs * jobs)
    shape = (count, len(task))
    chain = np.broadcast_to(np.where(task % jobs > 0, task - 1, -1), shape)
    extra = np.where((rng.random(shape) <= 0.2) & (task >= 2), rng.integers(0, np.maximum(task - 1, 1), shape), -1)
    fog = np.stack(
        [rng.choice(o, (count, devices)) for o in (speeds, [1, 10, 20, 30, 40], [1, 10, 20, 30, 40, 50])], -1
    )
    feat = np.concatenate([fog, np.broadcast_to([4, 20, 50], (count, 1, 3))], 1)
    return (
        torch.tensor(rng.integers(*work, shape)).float(),
        torch.tensor(np.stack([chain, extra], -1)),
        torch.tensor(feat).float(),
    )


def load(path: str) -> Tensors:
    data = np.load(path)
    adj = torch.tensor(np.tril(data["adj"], -1))
    weight, pred = adj.topk(2, -1)
    return (
        torch.tensor(data["times"]).flatten(1).float(),
        torch.where(weight > 0, pred, -1),
        torch.tensor(data["feat"][..., :3]),
    )


def mlp(*sizes: int) -> nn.Sequential:
    layers = [m for a, b in pairwise(sizes) for m in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class Policy(nn.Module):
    def __init__(self, h: int) -> None:
        super().__init__()
        self.gin = nn.ModuleList([mlp(3 * i, h, h) for i in (4, h, h)])
        self.norm = nn.ModuleList([nn.LayerNorm(h) for _ in range(3)])
        self.task_static, self.device_static = nn.Linear(2 * h, h), nn.Linear(2 * h, h)
        self.task_dynamic, self.device_dynamic = nn.Linear(1, h), nn.Linear(7, h)
        self.task_score = nn.Linear(h, 1)
        self.device_score = mlp(h, h, 1)
        self.task_value, self.device_value = mlp(h + 1, h, 1), mlp(2 * h + 1, h, 1)

    def encode(self, x: Tensor, pred: Tensor) -> Tensors:
        has = (pred >= 0)[..., None]
        at = pred.clamp(min=0).flatten(1)[..., None]
        for gin, norm in zip(self.gin, self.norm):
            index = at.expand(-1, -1, x.shape[-1])
            up = (x.gather(1, index).view(*pred.shape, -1) * has).sum(2)
            down = torch.zeros_like(x).scatter_add(1, index, (x[:, :, None] * has).flatten(1, 2))
            x = norm(gin(torch.cat([x, up, down], -1))).relu()
        pooled = x.mean(1, keepdim=True)
        both = torch.cat([x, pooled.expand_as(x)], -1)
        return pooled, self.task_static(both), self.device_static(both)

    def task_logits(self, code: Tensors, candidates: Tensor, waiting: Tensor, done: Tensor) -> Tensor:
        hidden = rows(code[1], candidates) + self.task_dynamic(waiting[..., None])
        scores: Tensor = self.task_score(hidden.relu())
        return scores[..., 0].masked_fill(done, -1e9).log_softmax(-1)

    def device_logits(self, code: Tensors, task: Tensor, options: Tensor) -> Tensor:
        hidden = rows(code[2], task)[..., None, :] + self.device_dynamic(options)
        scores: Tensor = self.device_score(hidden.relu())
        return scores[..., 0].log_softmax(-1)

    def values(self, code: Tensors, task: Tensor) -> Tensors:
        left = torch.linspace(1, 0, task.shape[1]).expand(task.shape)[..., None]
        state = torch.cat([code[0].expand(-1, task.shape[1], -1), left], -1)
        return self.task_value(state)[..., 0], self.device_value(torch.cat([state, rows(code[2], task)], -1))[..., 0]


def rows(table: Tensor, index: Tensor) -> Tensor:
    flat = index.reshape(len(index), -1, 1).expand(-1, -1, table.shape[-1])
    return table.gather(1, flat).view(*index.shape, -1)


def pick(log_p: Tensor, greedy: bool) -> Tensor:
    return (log_p if greedy else log_p - torch.empty_like(log_p).exponential_().log()).argmax(-1)


@torch.no_grad()
def rollout(policy: Policy, batch: Tensors, w_time: float, greedy: bool = False) -> tuple[Tensor, Tensor, Tensors]:
    work, pred, feat = batch
    b, n = work.shape
    d = feat.shape[1]
    jobs = round(work.shape[1] ** 0.5)
    env = torch.arange(b)
    has = pred >= 0
    speed, cost, latency = feat.unbind(-1)
    hop = w_time * latency
    root = ~has.any(-1)
    unary = w_time * work[..., None] / speed[:, None] + (1 - w_time) * cost[:, None]
    scale = unary.min(-1).values.mean(1, keepdim=True) + 1
    # What the rest of this task's job would cost on each device, per task.
    left = (jobs - torch.arange(n) % jobs).float()
    ahead = unary.view(b, jobs, jobs, d).flip(2).cumsum(2).flip(2).view(b, n, d)
    alone = (unary.sum(1) + root.sum(1, keepdim=True) * hop) / jobs
    out = torch.zeros(b, n).scatter_add(1, pred.clamp(min=0).flatten(1), has.flatten(1).float())
    x = torch.stack([work / work.mean(1, keepdim=True), has.sum(-1).float(), out, (left / jobs).expand(b, n)], -1)
    code = policy.encode(x, pred)
    where = torch.full((b, n + 1), -1)
    position = torch.zeros(b, jobs, dtype=torch.long)
    used = torch.zeros(b, d)
    device_ids = torch.arange(d)
    steps = []
    total = torch.zeros(b)
    for step in range(n):
        done = position == jobs
        candidates = torch.arange(jobs) * jobs + position.clamp(max=jobs - 1)
        before = rows(pred, candidates)
        waiting = ((where[env[:, None, None], before] < 0) & (before >= 0)).sum(-1).float()
        task_log_p = policy.task_logits(code, candidates, waiting, done)
        job = pick(task_log_p, greedy)
        task = candidates[env, job]
        hosts = where[env[:, None], pred[env, task]]
        hops = ((hosts[..., None] != device_ids) & (hosts[..., None] >= 0)).sum(1) + root[env, task, None]
        # Successors placed earlier pay their own latency if this task lands elsewhere.
        owed = (
            torch.zeros(b, d).scatter_add(
                1, where[:, :n].clamp(min=0), ((pred == task[:, None, None]).any(-1) & (where[:, :n] >= 0)).float()
            )
            * hop
        )
        network = hops * hop + owed.sum(1, keepdim=True) - owed
        now = unary[env, task] + network
        whole = ahead[env, task] + network
        relative = [
            torch.log1p((v - v.min(1, keepdim=True).values) / scale * 4)
            for v in (now, whole, alone, unary[env, task], hop)
        ]
        options = torch.stack([*relative, (hosts[..., None] == device_ids).any(1).float(), used / (step + 1)], -1)
        device_log_p = policy.device_logits(code, task, options)
        device = pick(device_log_p, greedy)
        where[env, task] = device
        position[env, job] = position[env, job] + 1
        used[env, device] += 1
        total += now[env, device]
        # Potential shaping: a job's unplaced tasks are charged as if they stayed on its latest device.
        expected = torch.where(hosts[:, 0] >= 0, ahead[env, task, hosts[:, 0]], ahead[env, task].min(1).values)
        reward = (expected - whole[env, device]) / scale[:, 0]
        steps.append(
            (
                candidates,
                waiting,
                done,
                job,
                task,
                options,
                device,
                task_log_p[env, job],
                device_log_p[env, device],
                reward,
            )
        )
    return total, x, [torch.stack(column, 1) for column in zip(*steps)]


def update(
    policy: Policy, optimizer: torch.optim.Optimizer, x: Tensor, pred: Tensor, steps: Tensors, args: argparse.Namespace
) -> None:
    with torch.no_grad():
        value = policy.values(policy.encode(x, pred), steps[4])[0]
        delta = steps[-1] + nn.functional.pad(value[:, 1:], (0, 1)) - value
        lag = torch.arange(delta.shape[1])
        advantage = delta @ (args.lam ** (lag[:, None] - lag).clamp(min=0)).tril()
        target = advantage + value
        advantage = advantage - advantage.mean()
    for _ in range(args.epochs):
        for i in torch.randperm(len(x)).chunk(args.minibatches):
            candidates, waiting, done, job, task, options, device, old_task, old_device, _ = (s[i] for s in steps)
            code = policy.encode(x[i], pred[i])
            heads = policy.task_logits(code, candidates, waiting, done), policy.device_logits(code, task, options)
            loss = torch.zeros(())
            for log_p, action, old, v in zip(heads, (job, device), (old_task, old_device), policy.values(code, task)):
                ratio = (log_p.gather(-1, action[..., None])[..., 0] - old).exp()
                loss += -torch.min(ratio * advantage[i], ratio.clamp(0.75, 1.25) * advantage[i]).mean()
                loss += 0.1 * nn.functional.smooth_l1_loss(v, target[i]) + 0.01 * (log_p.exp() * log_p).sum(-1).mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(policy.parameters(), 1)
            optimizer.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in dict(
        jobs=20,
        devices=10,
        envs=40,
        updates=30,
        epochs=2,
        minibatches=4,
        hidden=32,
        seed=1,
        lr=0.005,
        lam=0.9,
        time_weight=0.5,
    ).items():
        parser.add_argument("--" + name.replace("_", "-"), type=type(default), default=default)
    parser.add_argument("--speeds", type=int, nargs="+", default=[4])
    parser.add_argument("--work", type=int, nargs=2, default=[8, 9])
    parser.add_argument("--test")
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    rng = np.random.default_rng(args.seed)
    policy = Policy(args.hidden)
    spent = 0.0
    optimizer = torch.optim.Adam(policy.parameters(), args.lr)
    for count in range(1, args.updates + 1):
        start = time.perf_counter()
        batch = generate(rng, args.envs, args.jobs, args.devices, args.speeds, args.work)
        _, x, steps = rollout(policy, batch, args.time_weight)
        update(policy, optimizer, x, batch[1], steps, args)
        spent += time.perf_counter() - start
        if args.test and count % 10 == 0:
            tenths = round(args.time_weight * 10)
            with Path(args.test).with_suffix(".optimum.csv").open() as f:
                best = [float(r["optimum"]) for r in csv.DictReader(f) if r["code"] == f"{tenths}{10 - tenths}"]
            total = rollout(policy, load(args.test), args.time_weight, greedy=True)[0].numpy()
            print(f"update {count}: gap {100 * (total / best - 1).mean():.2f}%", flush=True)
    print(f"{spent / args.updates:.3f} s per update")


if __name__ == "__main__":
    main()
