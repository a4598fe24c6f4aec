nodes:
  - {name: web-1, labels: {pool: web}}
  - {name: db-1, labels: {pool: db}, taints: [dedicated=db:NoSchedule]}
