# ppotrain tune --spec examples/simulator/spec.yaml
#
# The command runs in a fresh folder that holds the files below. {spec} is this file's folder.
command: [go, run, "{spec}/main.go", "--replicas={replicas}"]
time_limit: 2m
files: [settings.txt, machine.json]

knobs:
  - {name: replicas, range: [1, 6]}
  - {name: cores, choices: [2, 4, 8, 16], file: machine.json}
  - {name: cache, range: [64, 4096], factor: 2, file: machine.json, key: cache_mb}
  - {name: batch, range: [1, 16], factor: 2, file: settings.txt}
  - {name: eviction, choices: [lru, fifo, random], file: settings.txt}

time: {file: results.csv, column: latency_ms}
cost: {file: results.csv, column: dollars_per_hour}
