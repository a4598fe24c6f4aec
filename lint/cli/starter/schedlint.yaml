# This file configures schedlint. Paths are relative to this file. Flags override what it says.
version: 1

# The inventory describes your nodes.
nodes: [nodes.yaml]

# If you have several clusters, list the inventory of each and the targets that are deployed to it.
# clusters:
#   prod:
#     nodes: [clusters/prod.yaml]
#     targets:
#       - overlays/prod
#       - {path: charts/web, values: [prod.yaml], release: web, namespace: web}

# These paths are skipped when schedlint searches a folder.
# exclude: [archive/**]

# These folders hold copies of remote charts, unpacked or as archives.
# chartDirs: [vendor/charts]

# Set a rule to error, warning or off. "schedlint rules" lists the rules.
# rules: {daemonset-gap: error, mixed-os: off}

# These findings are not reported. An entry can match by rule, workload, namespace, cluster or path.
# ignore:
#   - {rule: untolerated-taint, workload: Job/vendor-*, reason: Never run here.}
