# The problem of docs/study.md: job shops of 60 to 100 operations on 6 to 10 machines.
env: shop
objectives: makespan
graphs: jobshop
tasks: 60,100
devices: 6,10
