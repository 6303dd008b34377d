# ppotrain grid examples/grid.yaml
#
# How the time of a PPO update changes with the problem's size and the number of threads.
axes:
  jobs: [6, 12]
  threads: [1, 2]
repeats: 2
time_limit: 1m

command: [ppotrain, bench, train, --jobs, "{jobs}", --devices, 10, --threads, "{threads}", --updates, 5, --json]

metrics:
  seconds_per_update: {json: seconds_per_update}
