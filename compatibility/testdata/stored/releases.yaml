apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: search, namespace: argocd}
spec:
  generators:
    - clusters: {selector: {matchLabels: {env: prod}}}
  template:
    metadata: {name: "search-{{name}}"}
    spec:
      destination: {server: "{{server}}", namespace: search}
      source:
        repoURL: https://charts.example.com
        chart: search
        targetRevision: 1.0.0
        helm:
          valuesObject: {disktype: ssd}
