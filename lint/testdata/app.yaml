apiVersion: v1
kind: Pod
metadata: {name: archive}
spec:
  nodeSelector: {disktype: ssd}
  containers: [{name: app, image: app}]
