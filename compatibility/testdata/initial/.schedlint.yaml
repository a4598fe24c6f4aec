# The configuration of schedlint. Paths are relative to this file, and flags win over it.
version: 1

# The inventory: what your nodes look like.
nodes: [nodes.yaml]

# For several clusters, give each its inventory and what is deployed to it.
# clusters:
#   prod:
#     nodes: [clusters/prod.yaml]
#     targets:
#       - overlays/prod
#       - {path: charts/web, values: [prod.yaml], release: web, namespace: web}

# What to leave out when a tree is searched.
# exclude: [archive/**]

# Where to find remote charts, as folders or archives.
# chartDirs: [vendor/charts]

# A rule's severity is error, warning or off. "schedlint rules" lists them.
# rules: {daemonset-gap: error, mixed-os: off}

# Findings to waive, by rule, workload, namespace, cluster or path.
# ignore:
#   - {rule: untolerated-taint, workload: Job/vendor-*, reason: Never run here.}
