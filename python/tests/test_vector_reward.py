"""Vector rewards as MO-Gymnasium has them, and the raw instance."""

import json
from contextlib import closing

import gymnasium
import numpy as np
import pytest

import jobs
import ppotrain
from conftest import run


def play(env, seed=1):
    """Returns a random episode's rewards and its last info."""
    observation, _ = env.reset(seed=seed)
    env.action_space.seed(seed)
    rewards, done = [], False
    while not done:
        observation, reward, terminated, truncated, info = env.step(env.action_space.sample(observation["action_mask"]))
        rewards.append(reward)
        done = terminated or truncated
    return rewards, info


@pytest.mark.parametrize("name", ["placement", "workflow", "shop", "cluster", "simulator", jobs.Jobs(jobs=4)])
def test_the_rewards_of_each_episode_add_up_to_minus_its_totals(name, small):
    with ppotrain.Env(name, vector_reward=True, **small.get(name, {})) as env:
        for seed in (1, 2):
            rewards, info = play(env, seed)
            assert all(reward in env.reward_space for reward in rewards)
            assert np.sum(rewards, axis=0) == pytest.approx(-info["objectives"])


def test_a_vector_environment_starts_each_sum_afresh():
    with closing(ppotrain.VectorEnv(jobs.Jobs(jobs=3), 2, vector_reward=True)) as envs:
        envs.reset(seed=1)
        for _ in range(2):
            steps = [envs.step([0, 1]) for _ in range(4)]
            assert steps[2][2].all()
            assert sum(step[1] for step in steps[:3]) == pytest.approx(-steps[2][4]["objectives"])
            assert not steps[3][1].any()


def test_the_raw_instance_is_the_one_that_gen_writes(tmp_path):
    run("ppotrain", "gen", jobs=3, devices=4, seed=5, count=1, out=tmp_path / "one.npz")
    with ppotrain.Env("placement", jobs=3, devices=4) as env, np.load(tmp_path / "one.npz") as stored:
        env.reset(seed=5)
        np.testing.assert_equal(env.raw_instance(), dict(stored))

    (tmp_path / "own.json").write_text(json.dumps([[1, 2], [3, 4]]))
    with closing(ppotrain.VectorEnv(jobs.Jobs, 2, data=tmp_path / "own.json")) as envs:
        envs.reset(options={"instance": [1, 0]})
        envs.step([0, 0])
        assert [envs.raw_instance(0), envs.raw_instance(1)] == [[3, 4], [1, 2]]
        assert envs.step([0, 0])[4]["objectives"].tolist() == [[7, 7], [3, 3]]


def test_mo_gymnasiums_wrappers_take_the_environments():
    mo = pytest.importorskip("mo_gymnasium")
    settings = dict(vector_reward=True, jobs=3, devices=4)
    weight = np.array([0.25, 0.75])

    def make():
        return mo.make("ppotrain/Placement-v0", **settings)

    with mo.wrappers.LinearReward(mo.wrappers.MORecordEpisodeStatistics(make()), weight) as env:
        rewards, info = play(env)
        assert info["episode"]["r"] == pytest.approx(-info["objectives"])
        assert sum(rewards) == pytest.approx(-weight @ info["objectives"])
    with mo.wrappers.MOClipReward(mo.wrappers.MONormalizeReward(make(), idx=0), 1, -1, 1) as env:
        assert np.abs(play(env)[0])[:, 1].max() == 1
    own = gymnasium.make_vec("ppotrain/Placement-v0", 2, **settings)
    for vector in (mo.wrappers.vector.MOSyncVectorEnv([make, make]), own):
        with closing(mo.wrappers.vector.MORecordEpisodeStatistics(vector)) as envs:
            envs.reset(seed=1)
            info = [envs.step(np.zeros(2, int)) for _ in range(9)][-1][4]
            assert info["episode"]["r"] == pytest.approx(-info["objectives"])
