version: 1
nodes: clusters/imported.yaml
clusters:
  staging:
    nodes: [clusters/staging.yaml]
    targets: [apps/base, archive, jobs.yaml]
  prod:
    nodes: [clusters/prod.yaml]
    server: https://prod.example.com
    labels: {env: prod}
    targets:
      - apps/prod
      - releases.yaml
      - {path: charts/web, values: [values/prod.yaml], set: [disktype=ssd], release: shop, namespace: front}
  imported:
    targets: [{path: apps/base}]
exclude: [archive/old-*]
chartDirs: [vendor/charts]
rules: {daemonset-gap: error, mixed-os: off, broad-toleration: warning}
ignore:
  - {rule: untolerated-taint, workload: Job/vendor-*, namespace: def*, cluster: staging, reason: Never run here.}
  - {unchecked: parse-failure, path: archive, reason: Kept for reference.}
baseline: baseline.json
kinds:
  - group: example.com
    kind: Farm
    templates:
      - {podTemplate: "spec.pools[].template", replicas: "spec.pools[].size"}
      - {name: monitor, at: spec.monitor, when: {.enabled: true}, placement: [., spec.defaults]}
