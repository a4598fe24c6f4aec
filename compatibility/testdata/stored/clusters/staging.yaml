version: 1
nodes:
  - {name: worker, capacity: {cpu: 2, memory: 4Gi}}
  - {name: store, labels: {disktype: ssd}, taints: [dedicated=storage:NoSchedule]}
