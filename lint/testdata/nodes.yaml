nodes:
  - name: worker
  - {name: store, labels: {disktype: ssd}, taints: [dedicated=storage:NoSchedule]}
