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
replan-moves: 1000
updates: 1500
envs: 32
lr-decay: 0.75
lr-decay-every: 150
validate-every: 100
validation-count: 200
