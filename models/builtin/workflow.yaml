# How workflow.safetensors is trained.
env: workflow
conditioned: true
tasks: 10,110
updates: 3000
lr: 0.003
lr-decay-every: 600
entropy-coef: 0.006
validate-every: 100
validation-count: 300
