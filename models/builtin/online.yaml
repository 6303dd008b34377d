# How online.safetensors is trained.
env: shop
online: true
objectives: any
time-weight: 1
graphs: factory,factory,factory,factory,factory,factory,flexible-jobshop,versatile-shop,parallel-shop,jobshop
devices: 3,14
setup-probability: 0.8
stream-jobs: 120
utilisation: 0.75,1.05
replan-moves: 100
updates: 600
envs: 24
imitation-updates: 600
lr-decay: 0.65
lr-decay-every: 100
validate-every: 50
validation-count: 150
