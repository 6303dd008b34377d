#!/usr/bin/env python3
"""A fully compiled JAX PPO for the placement problem: the twin of torch_baseline.py.

    jax_baseline.py --jobs 20 --devices 10 --updates 30 [--test DATASET.npz]

One float32 XLA program draws the instances, scans the episodes and runs every
optimiser step of an update, sharded over the CPU's cores unless the problem is
small. Prints the compile time, then seconds per update without it and, given a
dataset with its .optimum.csv beside it, the greedy policy's mean gap to the
optimum. Setting XLA_FLAGS replaces the tuned flags. Needs numpy and jax 0.10.
"""

import argparse
import csv
import os
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax, nn, random
from jax.flatten_util import ravel_pytree

Tree = Any  # Nested dicts, lists and tuples of arrays.
Args = argparse.Namespace
SMALL = 100  # Below this many tasks, one core and whole minibatches are faster than sharding.
XLA_FLAGS = "--xla_cpu_prefer_vector_width=512 --xla_cpu_experimental_ynn_fusion_type="


def generate(key: Array, args: Args) -> Tree:
    """Returns one instance: work [N], predecessors [N,2] (-1 for none) and devices [D,3]."""
    task = np.arange(args.jobs**2)
    key, other = random.split(key)
    coin, source, work = random.uniform(key, (3, len(task)))
    extra = jnp.where((coin <= 0.2) & (task >= 2), (source * (task - 1)).astype(int), -1)
    lists = args.speeds, [1, 10, 20, 30, 40], [1, 10, 20, 30, 40, 50]
    fog = [
        jnp.array(o, float)[(u * len(o)).astype(int)] for o, u in zip(lists, random.uniform(other, (3, args.devices)))
    ]
    return (
        args.work[0] + jnp.floor(work * (args.work[1] - args.work[0])),
        jnp.stack([np.where(task % args.jobs > 0, task - 1, -1), extra], -1),
        jnp.vstack([jnp.stack(fog, -1), jnp.array([4.0, 20, 50])]),
    )


def load(path: str) -> Tree:
    data = np.load(path)
    adj = np.tril(data["adj"], -1) > 0
    pred = np.argsort(adj, -1, kind="stable")[..., :-3:-1]
    return (
        jnp.array(data["times"].reshape(len(adj), -1), float),
        jnp.where(np.take_along_axis(adj, pred, -1), pred, -1),
        jnp.array(data["feat"][..., :3], float),
    )


def initial(rng: np.random.Generator, h: int) -> Tree:
    def layers(*sizes: int) -> Tree:
        return [[np.float32(rng.uniform(-1, 1, s) / a**0.5) for s in ((a, b), b)] for a, b in pairwise(sizes)]

    return dict(
        gin=[layers(3 * i, h, h) for i in (4, h, h)],
        norm=[(jnp.ones(h), jnp.zeros(h)) for _ in range(3)],
        task_static=layers(2 * h, h),
        device_static=layers(2 * h, h),
        task_dynamic=layers(1, h),
        device_dynamic=layers(7, h),
        task_score=layers(h, 1),
        device_score=layers(h, h, 1),
        task_value=layers(h + 1, h, 1),
        device_value=layers(2 * h + 1, h, 1),
    )


def mlp(layers: Tree, x: Array) -> Array:
    for i, (w, b) in enumerate(layers):
        x = (nn.relu(x) if i else x) @ w + b
    return x


def encode(p: Tree, x: Array, pred: Array) -> Tree:
    has = (pred >= 0)[..., None]
    for gin, (gain, bias) in zip(p["gin"], p["norm"]):
        up = (x[pred] * has).sum(1)
        down = jnp.zeros_like(x).at[pred].add(x[:, None] * has)
        x = nn.relu(nn.standardize(mlp(gin, jnp.concatenate([x, up, down], -1))) * gain + bias)
    pooled = x.mean(0)
    both = jnp.concatenate([x, jnp.broadcast_to(pooled, x.shape)], -1)
    # A task waits for 0, 1 or 2 predecessors, so three scores for each cover every step.
    hidden = mlp(p["task_static"], both)[:, None] + mlp(p["task_dynamic"], jnp.arange(3.0)[:, None])
    return pooled, mlp(p["task_score"], nn.relu(hidden))[..., 0], mlp(p["device_static"], both)


def task_logits(code: Tree, candidates: Array, waiting: Array, done: Array) -> Array:
    return nn.log_softmax(jnp.where(done, -1e9, code[1][candidates, waiting]))


def device_logits(p: Tree, code: Tree, task: Array, options: Array) -> Array:
    hidden = code[2][task][..., None, :] + mlp(p["device_dynamic"], options)
    return nn.log_softmax(mlp(p["device_score"], nn.relu(hidden))[..., 0])


def values(p: Tree, code: Tree, task: Array) -> Tree:
    state = jnp.column_stack([jnp.tile(code[0], (len(task), 1)), jnp.linspace(1, 0, len(task))])
    return mlp(p["task_value"], state)[:, 0], mlp(p["device_value"], jnp.hstack([state, code[2][task]]))[:, 0]


def rollout(p: Tree, instance: Tree, key: Array | None, args: Args) -> Tree:
    """Plays one episode, greedily if there is no key. Returns its objective and what PPO learns from."""
    work, pred, feat = instance
    n = len(work)
    d = len(feat)
    jobs = round(len(work) ** 0.5)
    w_time = args.time_weight
    speed, cost, latency = feat.T
    has = pred >= 0
    hop = w_time * latency
    root = ~has.any(-1)
    unary = w_time * work[:, None] / speed + (1 - w_time) * cost
    scale = unary.min(-1).mean() + 1
    # What the rest of this task's job would cost on each device, per task.
    ahead = lax.cumsum(unary.reshape(jobs, jobs, d), 1, reverse=True).reshape(n, d)
    alone = (unary.sum(0) + root.sum() * hop) / jobs
    x = jnp.stack(
        [work / work.mean(), has.sum(-1), jnp.zeros(n).at[pred].add(has), 1 - jnp.arange(n) % jobs / jobs], -1
    )
    code = encode(p, x, pred)

    def step(state: Tree, inputs: Tree) -> Tree:
        where, position, used, successors = state
        count, noise = inputs
        done = position == jobs
        candidates = jnp.arange(jobs) * jobs + jnp.minimum(position, jobs - 1)
        before = pred[candidates]
        waiting = ((where[before] < 0) & (before >= 0)).sum(-1)
        task_log_p = task_logits(code, candidates, waiting, done)
        job = (task_log_p + noise[:jobs]).argmax()
        task = candidates[job]
        hosts = where[pred[task]]
        same = hosts[:, None] == jnp.arange(d)
        # Successors placed earlier pay their own latency if this task lands elsewhere.
        owed = successors[task] * hop
        network = ((~same & (hosts[:, None] >= 0)).sum(0) + root[task]) * hop + owed.sum() - owed
        now = unary[task] + network
        whole = ahead[task] + network
        relative = [jnp.log1p((v - v.min()) / scale * 4) for v in (now, whole, alone, unary[task], hop)]
        options = jnp.stack([*relative, same.any(0), used / (count + 1)], -1)
        device_log_p = device_logits(p, code, task, options)
        device = (device_log_p + noise[jobs:]).argmax()
        # Potential shaping: a job's unplaced tasks are charged as if they stayed on its latest device.
        reward = (jnp.where(hosts[0] >= 0, ahead[task, hosts[0]], ahead[task].min()) - whole[device]) / scale
        state = (
            where.at[task].set(device),
            position.at[job].add(1),
            used.at[device].add(1),
            successors.at[pred[task], device].add(1),
        )
        return state, (
            now[device],
            reward,
            candidates,
            waiting,
            done,
            job,
            task,
            options,
            device,
            task_log_p[job],
            device_log_p[device],
        )

    noise = jnp.zeros((n, jobs + d)) if key is None else random.gumbel(key, (n, jobs + d))
    start = jnp.full(n + 1, -1), jnp.zeros(jobs, int), jnp.zeros(d), jnp.zeros((n + 1, d))
    paid, reward, *steps = lax.scan(step, start, (jnp.arange(n), noise))[1]
    value = values(p, code, steps[4])[0]
    delta = reward + jnp.append(value[1:], 0) - value
    advantage = lax.scan(lambda later, now: (now + args.lam * later,) * 2, 0.0, delta, reverse=True)[1]
    return paid.sum(), (x, pred, steps, advantage + value), advantage


def loss(p: Tree, episode: Tree, advantage: Array) -> Array:
    x, pred, (candidates, waiting, done, job, task, options, device, old_task, old_device), target = episode
    code = encode(p, x, pred)
    total = 0.0
    heads = task_logits(code, candidates, waiting, done), device_logits(p, code, task, options)
    for log_p, action, old, v in zip(heads, (job, device), (old_task, old_device), values(p, code, task)):
        ratio = jnp.exp((log_p * nn.one_hot(action, log_p.shape[-1])).sum(-1) - old)
        error = jnp.abs(v - target)
        total -= jnp.minimum(ratio * advantage, ratio.clip(0.75, 1.25) * advantage)
        total += 0.1 * jnp.where(error < 1, error**2 / 2, error - 0.5) + 0.01 * (jnp.exp(log_p) * log_p).sum(-1)
    return jnp.mean(total)


def adam(state: Tree, grad: Array, lr: float) -> Tree:
    weights, m, v, t = state
    grad *= jnp.minimum(1, 1 / (jnp.linalg.norm(grad) + 1e-6))
    m = 0.9 * m + 0.1 * grad
    v = 0.999 * v + 0.001 * grad**2
    return weights - lr * m / (1 - 0.9**t) / (jnp.sqrt(v / (1 - 0.999**t)) + 1e-8), m, v, t + 1


def update(state: Tree, key: Array, unravel: Callable[[Array], Tree], args: Args) -> Tree:
    """One core's share of an update. The cores pool their episodes and their gradients."""
    core = lax.axis_index("core")
    cores = lax.axis_size("core")
    p = unravel(state[0])
    key, draw, act, shuffle = random.split(key, 4)
    draw, act = (random.split(k, args.envs).reshape(cores, -1)[core] for k in (draw, act))
    played = jax.vmap(lambda a, b: rollout(p, generate(a, args), b, args))(draw, act)
    total, episodes, advantage = lax.all_gather(played, "core", tiled=True)
    data = episodes, advantage - advantage.mean()

    def learn(state: Tree, index: Array) -> Tree:
        def episode_loss(p: Tree, i: Array) -> Array:
            return loss(p, *jax.tree.map(lambda a: a[i], data))

        p = unravel(state[0])
        if args.jobs**2 < SMALL:
            grad = ravel_pytree(jax.grad(lambda p: jax.vmap(partial(episode_loss, p))(index).mean())(p))[0]
        else:  # One episode at a time keeps the activations in the cache.
            grad = lax.map(lambda i: ravel_pytree(jax.grad(episode_loss)(p, i))[0], index).mean(0)
        return adam(state, lax.pmean(grad, "core"), args.lr), None

    order = jax.vmap(lambda k: random.permutation(k, args.envs))(random.split(shuffle, args.epochs))
    return (
        lax.scan(learn, state, order.reshape(args.epochs * args.minibatches, cores, -1)[:, core])[0],
        key,
        total.mean(),
    )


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
    if args.envs % args.minibatches:
        parser.error("--envs must be a multiple of --minibatches")
    share = args.envs // args.minibatches
    cores = 1 if args.jobs**2 < SMALL else max(c for c in range(1, (os.cpu_count() or 1) + 1) if share % c == 0)
    os.environ.setdefault("XLA_FLAGS", XLA_FLAGS)
    jax.config.update("jax_num_cpu_devices", cores)
    mesh = jax.sharding.Mesh(jax.devices("cpu"), "core")
    spent = 0.0
    weights, unravel = ravel_pytree(initial(np.random.default_rng(args.seed), args.hidden))
    state = weights, jnp.zeros_like(weights), jnp.zeros_like(weights), jnp.ones(())
    state, key = jax.device_put((state, random.key(args.seed)), jax.NamedSharding(mesh, jax.P()))
    greedy = jax.jit(jax.vmap(lambda w, instance: rollout(unravel(w), instance, None, args)[0], (None, 0)))
    sharded = jax.shard_map(
        partial(update, unravel=unravel, args=args), mesh=mesh, in_specs=jax.P(), out_specs=jax.P(), check_vma=False
    )
    start = time.perf_counter()
    compiled = jax.jit(sharded).lower(state, key).compile()
    jax.block_until_ready(compiled(state, key))  # The first call is slow; its result is dropped.
    print(f"{time.perf_counter() - start:.1f} s to compile and warm up", flush=True)
    for count in range(1, args.updates + 1):
        start = time.perf_counter()
        state, key, _ = jax.block_until_ready(compiled(state, key))
        spent += time.perf_counter() - start
        if args.test and count % 10 == 0:
            tenths = round(args.time_weight * 10)
            with Path(args.test).with_suffix(".optimum.csv").open() as f:
                best = [float(r["optimum"]) for r in csv.DictReader(f) if r["code"] == f"{tenths}{10 - tenths}"]
            total = np.asarray(greedy(np.asarray(state[0]), load(args.test)))
            print(f"update {count}: gap {100 * (total / best - 1).mean():.2f}%", flush=True)
    print(f"{spent / args.updates:.4f} s per update")


if __name__ == "__main__":
    main()
