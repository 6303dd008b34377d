# How workflow.safetensors is trained.
env: workflow
conditioned: true
features: full
deadline-share: 0.5
graphs: layered,fork-join,pipelines,map-reduce,samples,mosaic
tasks: 10,110
table-probability: 0.05
updates: 4000
lr: 0.003
lr-decay-every: 650
entropy-coef: 0.004
validate-every: 250
validation-count: 400
