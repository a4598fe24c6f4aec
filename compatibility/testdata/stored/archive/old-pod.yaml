apiVersion: v1
kind: Pod
metadata: {name: old}
spec:
  nodeSelector: {pool: gone}
  containers: [{name: app, image: app}]
