# yaml-language-server: $schema=kinds.schema.json
#
# Where each kind keeps its pod templates. docs/kinds.md explains the keys.
# A group's entries are parsed only when an object needs them. So each entry starts with its group,
# alone on the line, and an alias may refer only to an anchor of the same group.

# Kubernetes

- group: ""
  kind: Pod
  templates: [{podTemplate: .}]
- group: ""
  kind: PodTemplate
  templates: [{podTemplate: template, controller: Job}]
- group: ""
  kind: ReplicationController
  templates: [{podTemplate: spec.template, replicas: spec.replicas}]
- group: ""
  kind: [ConfigMap, Secret, Service, ServiceAccount]
  templates: []

- group: apps
  kind: Deployment
  templates: [{podTemplate: spec.template, controller: Deployment, replicas: spec.replicas}]
- group: apps
  kind: StatefulSet
  templates:
    - podTemplate: spec.template
      controller: StatefulSet
      replicas: spec.replicas
      claims: [{template: "spec.volumeClaimTemplates[]"}]
- group: apps
  kind: DaemonSet
  templates: [{podTemplate: spec.template, controller: DaemonSet}]
- group: apps
  kind: ReplicaSet
  templates: [{podTemplate: spec.template, replicas: spec.replicas}]
- group: apps
  kind: ControllerRevision
  templates: []

- group: batch
  kind: Job
  templates: [{podTemplate: spec.template, controller: Job}]
- group: batch
  kind: CronJob
  templates: [{podTemplate: spec.jobTemplate.spec.template, controller: Job}]

- group: extensions
  kind: Deployment
  templates: [{podTemplate: spec.template, controller: Deployment, replicas: spec.replicas}]
- group: extensions
  kind: DaemonSet
  templates: [{podTemplate: spec.template, controller: DaemonSet}]
- group: extensions
  kind: ReplicaSet
  templates: [{podTemplate: spec.template, replicas: spec.replicas}]

# Elastic Cloud on Kubernetes

- group: elasticsearch.k8s.elastic.co
  kind: Elasticsearch
  templates:
    - at: spec.nodeSets[]
      podTemplate: .podTemplate
      partial: true
      resources: {elasticsearch: .resources}
      controller: StatefulSet
      replicas: .count
      labels:
        common.k8s.elastic.co/type: elasticsearch
        elasticsearch.k8s.elastic.co/cluster-name: $name
        elasticsearch.k8s.elastic.co/statefulset-name: $name-es-$template
      claims: [{template: ".volumeClaimTemplates[]"}]
      defaultClaim: elasticsearch-data

- group: kibana.k8s.elastic.co
  kind: Kibana
  templates:
    - podTemplate: spec.podTemplate
      partial: true
      resources: {kibana: spec.resources}
      replicas: spec.count
      labels: {common.k8s.elastic.co/type: kibana, kibana.k8s.elastic.co/name: $name}

- group: apm.k8s.elastic.co
  kind: ApmServer
  templates:
    - podTemplate: spec.podTemplate
      partial: true
      resources: {apm-server: spec.resources}
      replicas: spec.count
      labels: {common.k8s.elastic.co/type: apm-server, apm.k8s.elastic.co/name: $name}

- group: enterprisesearch.k8s.elastic.co
  kind: EnterpriseSearch
  templates: [{podTemplate: spec.podTemplate, partial: true, replicas: spec.count}]

- group: maps.k8s.elastic.co
  kind: ElasticMapsServer
  templates: [{podTemplate: spec.podTemplate, partial: true, replicas: spec.count}]

- group: logstash.k8s.elastic.co
  kind: Logstash
  templates:
    - podTemplate: spec.podTemplate
      partial: true
      resources: {logstash: spec.resources}
      controller: StatefulSet
      replicas: spec.count
      labels: {common.k8s.elastic.co/type: logstash, logstash.k8s.elastic.co/name: $name}
      claims: [{template: "spec.volumeClaimTemplates[]"}]
      defaultClaim: logstash-data

- group: beat.k8s.elastic.co
  kind: Beat
  templates:
    - &beat
      at: spec.deployment
      podTemplate: .podTemplate
      partial: true
      resources: spec.resources
      replicas: .replicas
      labels: {common.k8s.elastic.co/type: beat, beat.k8s.elastic.co/name: $name}
    - {<<: *beat, at: spec.daemonSet, controller: DaemonSet}

- group: agent.k8s.elastic.co
  kind: Agent
  templates:
    - &agent
      at: spec.deployment
      podTemplate: .podTemplate
      partial: true
      resources: {agent: spec.resources}
      replicas: .replicas
      labels: {common.k8s.elastic.co/type: agent, agent.k8s.elastic.co/name: $name}
    - {<<: *agent, at: spec.daemonSet, controller: DaemonSet}
    - {<<: *agent, at: spec.statefulSet, controller: StatefulSet, claims: [{template: ".volumeClaimTemplates[]"}]}

# Kinds that are not searched for pod templates. What looks like one in them is a schema, a pattern
# to match, a patch, or something that is judged once it is rendered.

- group: apiextensions.k8s.io
  kind: "*"
  templates: []
- group: admissionregistration.k8s.io
  kind: "*"
  templates: []
- group: kyverno.io
  kind: "*"
  templates: []
- group: policies.kyverno.io
  kind: "*"
  templates: []
- group: constraints.gatekeeper.sh
  kind: "*"
  templates: []
- group: mutations.gatekeeper.sh
  kind: "*"
  templates: []
- group: templates.gatekeeper.sh
  kind: "*"
  templates: []
- group: argoproj.io
  kind: [Application, ApplicationSet]
  templates: []
- group: helm.toolkit.fluxcd.io
  kind: "*"
  templates: []
- group: kustomize.toolkit.fluxcd.io
  kind: "*"
  templates: []
- group: source.toolkit.fluxcd.io
  kind: "*"
  templates: []
- group: helm.cattle.io
  kind: "*"
  templates: []
- group: kustomize.config.k8s.io
  kind: "*"
  templates: []
