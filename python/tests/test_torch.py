import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from safetensors import safe_open

import ppotrain
from conftest import ROOT, run, trace
from ppotrain.torch import Policy

TOLERANCE = 1e-4
SHOP = {"graphs": "flexible-jobshop", "features": "shop", "tasks": 30}
THREE = {"objectives": "time,cost,energy"}
BUILTIN = ROOT / "models/builtin"

torch.set_num_threads(1)


def train(folder, name, settings, network):
    """Returns a checkpoint whose every parameter has moved from its first value."""
    flags = {"envs": 4, "group": 2, "hidden": 16, "updates": 3, "lr": 0.03, "validation_count": 1, "threads": 1}
    command = ["pareto", "--weights=55"] if "front" in network else ["train"]
    run("ppotrain", *command, env=name, dir=folder, **flags | settings | network)
    state = min(folder.glob("state/*.safetensors"))  # front before w55
    with safe_open(state, "numpy") as file:
        (folder / "latest.safetensors").write_bytes(file.get_tensor("latest").tobytes())
    return folder / "latest.safetensors"


@pytest.mark.parametrize(
    ("name", "more", "network"),
    [
        ("placement", {}, {}),
        ("placement", {}, {"neighbour_pooling": "average", "graph_pooling": "sum", "encode_every": 2, "hidden": 13}),
        ("placement", {}, {"encoder": "none"}),
        ("placement", {}, {"encoder": "none", "conditioned": True}),
        ("placement", {}, {"front": True}),
        ("placement", {}, {"front": True, "encoder": "attention"}),
        ("placement", {"jobs": 34, "capacity": 0}, {"encoder": "attention", "updates": 1, "envs": 2}),
        ("workflow", {}, {"conditioned": True}),
        ("workflow", {"features": "myopic"}, {"encoder": "attention", "conditioned": True}),
        ("workflow", THREE, {"conditioned": True}),
        ("workflow", THREE, {"conditioned": True, "encoder": "none"}),
        ("shop", {}, {"conditioned": True, "imitation": 0, "minibatches": 1}),
        ("workflow", SHOP, {"encoder": "attention", "encode_every": 7}),
        ("workflow", SHOP, {}),
        ("cluster", {}, {}),
        ("simulator", {}, {}),
    ],
)
def test_scores_and_gradients_equal_the_go_ones(name, more, network, small, tmp_path):
    settings = small[name] | more
    checkpoint, gradient = train(tmp_path, name, settings, network), tmp_path / "gradient.safetensors"
    policy = Policy.load(checkpoint).double()
    every = network.get("encode_every", 0)
    goal = {"budget_share": 0.3} if "front" in network else {"time_weight": 0.7}
    if more == THREE:
        goal = {"weights": [4, 1, 3]}
    steps = trace(name, settings, checkpoint=checkpoint, gradient=gradient, encode_every=every, **goal)
    heads = [[], [], [], []]
    with gymnasium.make(**policy.env_arguments() | settings | goal) as env:
        seen, info = env.reset(seed=1)
        for step in steps:
            if info["new_graph"]:
                embedding = policy.encode(seen)
            scores, chosen = policy(seen, embedding), step["Candidate"]
            heads[0].append(scores.candidates[: len(step["Candidates"]["Nodes"])])
            heads[1].append(scores.options[chosen, : len(step["Options"]["IDs"])])
            heads[2].append(scores.value[None])
            heads[3].append(scores.candidate_values[chosen, None])
            seen, *_, info = env.step(chosen * scores.options.shape[1] + step["Option"])

    loss, worst_score, worst_gradient = 0, 0, 0
    for h, rows in enumerate(map(torch.cat, heads)):
        want = np.concatenate([step["Scores"][h] for step in steps])
        assert np.abs(want).max() > 10 * TOLERANCE
        worst_score = max(worst_score, np.abs(rows.detach().numpy() - want).max())
        loss += rows @ torch.arange(len(rows)).double().cos()
    loss.backward()
    gradients = Policy.load(gradient).state_dict()
    for key, parameter in policy.named_parameters():
        want = gradients.pop(key)
        worst_gradient = max(worst_gradient, float((parameter.grad - want).abs().max() / want.abs().max().clamp(1e-3)))
    print(f"largest difference: {worst_score:.1e} in a score, {worst_gradient:.1e} of a tensor's largest gradient")
    assert worst_score < TOLERANCE and worst_gradient < 10 * TOLERANCE and not gradients


@pytest.mark.parametrize(
    ("checkpoint", "settings"),
    [
        (BUILTIN / "workflow.safetensors", {"tasks": (10, 20)}),
        (BUILTIN / "jobshop.safetensors", {"tasks": (10, 20), "devices": 4, "graphs": "jobshop"}),
        (ROOT / "cmd/cli/testdata/v1/models/w55.safetensors", {"jobs": 3, "devices": 4, "work": (3, 50)}),
    ],
    ids=["workflow", "jobshop", "v1"],
)
def test_greedy_episodes_of_a_vector_equal_those_of_eval(checkpoint, settings, tmp_path):
    policy, data, results = Policy.load(checkpoint), tmp_path / "data.npz", tmp_path / "results.csv"
    run("ppotrain", "gen", env=policy.env, count=4, out=data, **settings)
    run("ppotrain", "eval", checkpoint=checkpoint, data=data, methods="ppo", weights="100", out=results)
    want = pd.read_csv(results, dtype={"code": str}).query("code == '100'")[["time", "cost"]].to_numpy()

    rules = {"capacity": policy.settings.get("capacity")}
    envs = gymnasium.make_vec(**policy.env_arguments(), **rules, num_envs=4, data=data, time_weight=1, strict=True)
    seen, _ = envs.reset(options={"instance": range(4)})
    totals = {}
    while len(totals) < 4:
        with torch.no_grad():
            scores = policy(seen)
        chances = scores.log_probabilities().exp()
        playing = seen["action_mask"].any(1)
        assert_allclose((chances.numpy() * seen["action_mask"]).sum(1)[playing], 1, rtol=1e-5)
        seen, _, done, _, info = envs.step(scores.greedy().numpy())
        for env in done.nonzero()[0]:
            totals.setdefault(env, (info["time"][env], info["cost"][env]))
    envs.close()
    assert_allclose([totals[env] for env in range(4)], want, rtol=1e-6)


def test_an_observation_that_does_not_fit():
    policy = Policy.load(BUILTIN / "workflow.safetensors")
    cases = {"no graph": {}, "features of a": {"graph": True}, "no other policy": {"graph": True, "limited": True}}
    for message, settings in cases.items():
        with ppotrain.Env("placement", jobs=3, **settings) as env, pytest.raises(ValueError, match=message):
            policy(env.reset()[0])


def test_bad_checkpoints(tmp_path):
    whole, path = (BUILTIN / "workflow.safetensors").read_bytes(), tmp_path / "bad.safetensors"
    state = (ROOT / "cmd/cli/testdata/v1/state/w55.safetensors").read_bytes()
    newer = whole.replace(b'"format_version":"1"', b'"format_version":"9"')
    for data, message in ((whole[:-4] + bytes(4), "checksum"), (whole[:999], ""), (state, "state"), (newer, "newer")):
        path.write_bytes(data)
        with pytest.raises(ValueError, match=rf"bad\.safetensors: .*{message}"):
            Policy.load(path)
    with pytest.raises(FileNotFoundError, match="not a file"):
        Policy.load(tmp_path)
