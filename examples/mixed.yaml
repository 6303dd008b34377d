# Devices of unequal speed and tasks of unequal work.
name: mixed
jobs: 10
devices: 10
speeds: [1, 2, 4, 8]
work: [3, 200]
dependency-probability: 0.3
