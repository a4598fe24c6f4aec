apiVersion: batch/v1
kind: Job
metadata: {name: vendor-import}
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {disktype: ssd}
      containers: [{name: job, image: job}]
---
apiVersion: v1
kind: Pod
metadata:
  name: annotated
  annotations: {schedlint/ignore: untolerated-taint}
spec:
  nodeSelector: {disktype: ssd}
  containers: [{name: app, image: app}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: agent, image: agent}]
