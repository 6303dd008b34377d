# ppotrain grid examples/comparison.yaml
#
# The policy against the baselines, on placement with a capacity, by size. Each repeat has a training seed and a test
# set of its own. The methods share them, so leave out --parallel.
axes:
  method: [ppo, single, ga, nsga2]
  jobs: [3, 6, 9]
repeats: 3
against: jobs

setup:
  # This trains in the first cell that needs the policy, and finds it done in the others.
  - [ppotrain, pareto, --jobs, "{jobs}", --devices, 10, --capacity, 8, --seed, "{repeat}", --weights, 55,
     --dir, "{grid}/policies/jobs-{jobs}-seed-{repeat}"]
  - [ppotrain, gen, --jobs, "{jobs}", --devices, 10, --count, 10, --seed, "{repeat}", --out, test.npz]
command: [ppotrain, eval, --dir, "{grid}/policies/jobs-{jobs}-seed-{repeat}", --data, test.npz, --methods, "{method}", --json]

metrics:
  objective: {json: methods.0.weights.code=55.objective}
  seconds_per_instance: {json: methods.0.seconds_per_instance.mean}
