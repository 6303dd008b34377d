import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import ppotrain

SETTINGS = {"jobs": 3, "devices": 4}


def mean_objective(choose):
    """Plays the same 40 instances, none of which is trained on."""
    objectives = []
    with ppotrain.Env("placement", **SETTINGS) as env:
        for instance in range(40):
            (seen, info), done = env.reset(seed=1000, options={"instance": instance}), False
            while not done:
                seen, _, done, _, info = env.step(choose(seen))
            objectives.append(info["objective"])
    return np.mean(objectives)


def test_stable_baselines_ppo_improves():
    torch.set_num_threads(1)
    envs = make_vec_env(lambda: ppotrain.Env("placement", **SETTINGS), 8, seed=1)
    model = PPO("MultiInputPolicy", envs, n_steps=64, batch_size=128, n_epochs=5, learning_rate=2e-3, gamma=0.5, seed=1)
    rng = np.random.default_rng(1)
    chance = mean_objective(lambda seen: rng.choice(seen["action_mask"].nonzero()[0]))
    before = mean_objective(lambda seen: model.predict(seen, deterministic=True)[0])
    model.learn(5000)
    after = mean_objective(lambda seen: model.predict(seen, deterministic=True)[0])
    envs.close()
    print(f"mean objective: {chance:.1f} by chance, {before:.1f} untrained, {after:.1f} trained")
    assert after < 0.8 * min(before, chance)
