import subprocess
import sys
from contextlib import closing

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from numpy.testing import assert_array_equal

import ppotrain
from conftest import run, trace

NAMES = ["cluster", "placement", "shop", "simulator", "workflow"]
PLACEMENT = "ppotrain/Placement-v0"


def test_every_environment_of_the_program_is_registered():
    with ppotrain.Env("placement") as env:
        assert set(env._batch.connection.greeting["environments"]) == {*NAMES, "external"}  # that one has no episodes
    assert sorted(s.kwargs["env"] for s in gymnasium.registry.values() if s.namespace == "ppotrain") == NAMES


@pytest.mark.parametrize("graph", [False, True])
@pytest.mark.parametrize(("name", "limited"), [*((name, False) for name in NAMES), ("placement", True)])
def test_check_env(name, limited, graph, small):
    with gymnasium.make(ppotrain.register(name), graph=graph, limited=limited, **small[name]) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize(
    ("name", "more", "playing"),
    [
        *((name, {}, {"time_weight": 0.7}) for name in NAMES),
        ("placement", {}, {"encode_every": 2}),
        ("placement", {}, {"budget_share": 0.3}),
        ("workflow", {"objectives": "energy,time,cost"}, {"weights": [1, 2, 1]}),
        ("workflow", {"graphs": "flexible-jobshop"}, {}),
        ("shop", {"online": True, "noise": 0.3, "stream_jobs": 8}, {}),
        ("workflow", {"graphs": "jobshop", "features": "shop"}, {"encode_every": 3}),
    ],
)
def test_a_trajectory_equals_the_go_one(name, more, playing, small):
    settings = small[name] | more
    with ppotrain.Env(name, graph=True, strict=True, limited="budget_share" in playing, **playing, **settings) as env:
        seen, info = env.reset(seed=5)
        for step in trace(name, settings, seed=5, **playing):
            candidates, options, chosen = step["Candidates"], step["Options"], step["Candidate"]
            count, offered = len(candidates["Nodes"]), len(options["IDs"])
            assert seen in env.observation_space
            assert info["new_graph"] == (step["Graph"] is not None)
            if graph := step["Graph"]:
                assert_array_equal(seen["graph"].nodes.ravel(), np.float32(graph["Features"]))
                assert seen["graph"].edge_links.tolist() == [[e["From"], e["To"]] for e in graph["Edges"] or []]
            assert seen["nodes"][:count].tolist() == info["nodes"][info["nodes"] >= 0].tolist() == candidates["Nodes"]
            assert_array_equal(seen["candidates"][:count].ravel(), np.float32(candidates["Features"]))
            state = np.float32(candidates["State"])
            if more.get("online"):  # what the trainer's critics know of the future is withheld
                foreseen = env.feature_names["state"].index("rates")
                assert state[foreseen:].any()
                state[foreseen:] = 0
            assert_array_equal(seen["state"], state)
            assert_array_equal(seen["options"][chosen, :offered].ravel(), np.float32(options["Features"]))
            ids = info["option_ids"]
            assert ids[chosen][ids[chosen] >= 0].tolist() == options["IDs"]
            assert not seen["options"][ids < 0].any() and not seen["candidates"][count:].any()
            for mask in (seen["action_mask"], info["action_mask"], env.action_masks()):
                assert_array_equal(mask, ids.ravel() >= 0)

            seen, reward, terminated, truncated, info = env.step(chosen * ids.shape[1] + step["Option"])
            assert (reward, terminated, truncated) == (step["Outcome"]["Reward"], step["Outcome"]["Done"], False)
            assert (info["time"], info["cost"]) == (step["Totals"]["time"], step["Totals"]["cost"])
            if "third" in step["Totals"]:
                assert list(info["objectives"]) == list(step["Totals"].values())
        assert terminated and seen in env.observation_space and not seen["action_mask"].any()
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)


@pytest.mark.parametrize(("name", "limit"), [("placement", None), ("placement", 4), ("workflow", 12), ("cluster", 9)])
def test_a_vector_equals_single_environments(name, limit, small):
    settings = {"id": ppotrain.register(name), "num_envs": 3, "max_episode_steps": limit, "graph": True, **small[name]}
    ours, singles = gymnasium.make_vec(**settings), gymnasium.make_vec(vectorization_mode="sync", **settings)
    assert isinstance(ours, ppotrain.VectorEnv) and ours.observation_space == singles.observation_space
    assert data_equivalence(ours.reset(seed=8)[0], singles.reset(seed=8)[0], exact=True)
    ours.action_space.seed(1)
    ends = np.zeros(2)
    for _ in range(30):
        actions = ours.action_space.sample()
        (*got, got_info), (*want, want_info) = ours.step(actions), singles.step(actions)
        assert data_equivalence(got, want, exact=True) and got[0] in ours.observation_space
        for key in ("time", "cost", "objective", "instance", "action_mask", "_time"):
            assert_array_equal(got_info[key], want_info[key])
        ends += got[2].sum(), got[3].sum()
    assert ends[0 if limit is None else 1] > 0
    ours.close()
    singles.close()


@pytest.mark.parametrize("graph", [False, True])
def test_a_vector_resets_some_environments_as_single_ones_do(graph, small):
    settings = {"id": PLACEMENT, "num_envs": 3, "max_episode_steps": 4, "graph": graph, **small["placement"]}
    ours, singles = gymnasium.make_vec(**settings), gymnasium.make_vec(vectorization_mode="sync", **settings)
    first, last = np.array([True, False, False]), np.array([False, False, True])
    with pytest.raises(gymnasium.error.ResetNeeded):
        ours.reset(options={"reset_mask": first})
    for seed, options, steps in [
        (8, {}, 1),
        ([1, None, 3], {}, 2),
        (None, {"reset_mask": first}, 2),  # the others then end, and are held until their next step
        (5, {"reset_mask": last, "time_weight": 0.9}, 3),
    ]:
        (got, got_info), (want, want_info) = (e.reset(seed=seed, options=dict(options)) for e in (ours, singles))
        assert data_equivalence(got, want, exact=True)
        assert_array_equal(got_info["_time"], want_info["_time"])
        for _ in range(steps):
            assert data_equivalence(ours.step([1, 2, 3])[:4], singles.step([1, 2, 3])[:4], exact=True)
    for mask in ([True], [1, 0, 0], [False] * 3):
        with pytest.raises(ValueError, match="reset_mask"):
            ours.reset(options={"reset_mask": mask})
    ours.close()
    singles.close()


@pytest.mark.parametrize("setting", ["autoreset_mode='SameStep'", "jobs=0"])
def test_a_refused_vector_leaves_no_traceback(setting):
    code = f"""
import gymnasium, ppotrain
try:
    gymnasium.make_vec("{PLACEMENT}", 2, {setting})
except ValueError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout.count("\n"), done.stderr) == (1, "")


def play(env, **reset):
    _, info = env.reset(**reset)
    done = False
    while not done:
        *_, done, _, info = env.step(0)
    return info


def test_a_seed_gives_the_instances_of_gen(small, tmp_path):
    data, settings = tmp_path / "data.npz", small["workflow"]
    run("ppotrain", "gen", env="workflow", seed=7, count=3, out=data, **settings)
    with ppotrain.Env("workflow", **settings) as drawn, ppotrain.Env("workflow", data=data) as stored:
        generated = pd.DataFrame([play(drawn, seed=7), play(drawn), play(drawn)])
        read = pd.DataFrame([play(stored, options={"instance": i}) for i in range(stored.instances)])
        columns = ["instance", "time", "cost", "objective"]
        assert generated[columns].equals(read[columns]) and generated["time"].is_unique
        assert play(drawn, seed=7, options={"instance": 2})["time"] == read["time"][2]

        order = [stored.reset(seed=None if i else 1)[1]["instance"] for i in range(20)]
        assert set(order) == {0, 1, 2}
        assert order == [stored.reset(seed=None if i else 1)[1]["instance"] for i in range(20)]
        with pytest.raises(ValueError, match="from 0 to 2"):
            stored.reset(options={"instance": 3})


def test_environments_without_a_seed_differ():
    with ppotrain.Env("workflow") as one, ppotrain.Env("workflow") as other:
        assert play(one)["time"] != play(other)["time"]


def test_each_environment_of_a_vector_has_its_weight(small):
    envs = gymnasium.make_vec(PLACEMENT, 2, time_weight=[0, 1], **small["placement"])
    seen, info = envs.reset(seed=[4, 4])
    assert seen["time_weight"].tolist() == [[0], [1]]
    assert info["objective"].tolist() == [info["cost"][0], info["time"][0]]
    assert envs.reset(options={"time_weight": 0.25})[0]["time_weight"].tolist() == [[0.25], [0.25]]
    envs.close()


def test_an_episode_keeps_within_its_budget(small):
    with ppotrain.Env("placement", limited=True, **small["placement"]) as env:
        tight, half, loose = (play(env, seed=1, options={"budget_share": share}) for share in (0, 0.5, 1))
        assert all(env.feature_names["node"]) and len(set(env.feature_names["option"])) == 32
    assert tight["cost"] == tight["budget"] < half["budget"] == (tight["budget"] + loose["budget"]) / 2
    assert half["cost"] <= half["budget"] and loose["time"] < tight["time"]
    with pytest.raises(ppotrain.InputError, match="take a weight"):
        ppotrain.Env("cluster", limited=True)


def test_a_masked_action_wraps_round_unless_it_is_strict():
    settings = {"jobs": 2, "devices": 1, "max_candidates": 3, "max_options": 5}
    with ppotrain.Env("placement", **settings) as lenient, ppotrain.Env("placement", strict=True, **settings) as strict:
        lenient.reset(seed=1), strict.reset(seed=1)
        with pytest.raises(ValueError, match="action 13 is masked"):
            strict.step(13)
        wrapped, legal = lenient.step(13), strict.step(1)
        assert data_equivalence(wrapped[:4], legal[:4], exact=True)
        assert (wrapped[4]["action"], wrapped[4]["masked"], legal[4]["masked"]) == (1, True, False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"jobs": 0}, "--jobs"),
        ({"jobz": 3}, "jobz"),
        ({"tasks": 3}, "--tasks does not apply"),
        ({"data": "absent.npz"}, "absent.npz"),
        ({"encode_every": 1}, "needs --graph"),
        ({"time_weight": 2}, "between 0 and 1"),
        ({"time_weight": [0, 1]}, "one for each environment"),
        ({"budget_share": 1}, "needs limited=True"),
        ({"limited": True, "time_weight": 1}, "takes no time_weight"),
        ({"limited": True, "budget_share": 3}, "between 0 and 2"),
        ({"max_options": 10**9}, "limit of 1 GiB"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make(PLACEMENT, **settings)


def test_bad_calls_leave_the_environment_as_it_was():
    with ppotrain.Env("placement", jobs=3, devices=4) as env:
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)
        env.reset(seed=1)
        for action in (-1, 15, 0.5, [0, 1], None):
            with pytest.raises(ValueError, match="action"):
                env.step(action)
        with pytest.raises(ValueError, match="unknown options"):
            env.reset(options={"weight": 1})
        assert [env.step(np.int32(0))[2] for _ in range(9)] == [False] * 8 + [True]


def test_too_little_room_is_named():
    with ppotrain.Env("placement", jobs=3, max_candidates=2) as env, pytest.raises(RuntimeError, match="offers 3 cand"):
        env.reset()


def test_features_have_names(small):
    with ppotrain.Env("workflow", **small["workflow"]) as env:
        assert len(set(env.feature_names["option"])) == env.observation_space["options"].shape[-1]


def test_the_programs_notes_are_warnings():
    with pytest.warns(ppotrain.ProgramWarning, match="synthetic traces"):
        ppotrain.Env("cluster").close()


def test_three_objectives_are_named_and_weighed(small):
    settings = small["workflow"] | {"objectives": "time,cost,energy"}
    with closing(gymnasium.make_vec("ppotrain/Workflow-v0", 2, weights=[[2, 1, 1], [0, 0, 5]], **settings)) as envs:
        seen, info = envs.reset(seed=1)
        assert envs.objectives == ("time", "cost", "energy") and seen in envs.observation_space
        assert seen["weights"].tolist() == [[0.5, 0.25, 0.25], [0, 0, 1]]
        *_, info = envs.step([0, 0])
        assert_array_equal(info["objectives"][:, :2].T, [info["time"], info["cost"]])
        assert (info["objectives"][:, 2] > 0).all()
    for goal, message in ({"time_weight": 1}, "give weights"), ({"weights": [1, 1]}, "one for each of time, cost"):
        with pytest.raises(ValueError, match=message):
            ppotrain.Env("workflow", **settings, **goal)
