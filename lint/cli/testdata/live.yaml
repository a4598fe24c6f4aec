apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: default
  spec:
    replicas: 3
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: example.com/web
          name: web
  status:
    readyReplicas: 3
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: archive
    namespace: default
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: archive
    template:
      metadata:
        labels:
          app: archive
      spec:
        containers:
        - image: example.com/archive
          name: archive
          resources:
            requests:
              memory: 16Gi
        nodeSelector:
          disk: ssd
        tolerations:
        - effect: NoSchedule
          key: dedicated
          value: storage
  status:
    readyReplicas: 1
metadata:
  resourceVersion: ""
