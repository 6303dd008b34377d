# How jobshop.safetensors is trained.
env: workflow
time-weight: 1
graphs: jobshop,flexible-jobshop
tasks: 50,250
devices: 4,16
updates: 1000
lambda: 0.99
lr: 0.003
lr-decay-every: 200
value-coef: 0.02
entropy-coef: 0.003
validate-every: 25
validation-count: 400
