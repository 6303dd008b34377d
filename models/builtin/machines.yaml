# How machines.safetensors is trained.
env: workflow
conditioned: true
features: full
deadline-share: 0.4
machine-probability: 1
graphs: samples,samples,samples,mosaic,layered,fork-join,pipelines,map-reduce
tasks: 15,170
devices: 4,20
transfer-ratio: 0.0002,1
table-probability: 0.03
updates: 2500
lr: 0.003
lr-decay-every: 420
entropy-coef: 0.004
validate-every: 250
validation-count: 300
