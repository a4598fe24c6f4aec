apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      nodeSelector: {disktype: ssd}
      containers: [{name: db, image: db}]
---
apiVersion: example.com/v1
kind: Farm
metadata: {name: render}
spec:
  defaults: {nodeSelector: {disktype: tape}}
  monitor: {enabled: true}
  pools:
    - name: fast
      size: 2
      template:
        spec:
          nodeSelector: {disktype: ssd}
          containers: [{name: worker, image: worker}]
