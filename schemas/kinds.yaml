# yaml-language-server: $schema=kinds.schema.json
#
# Where each kind keeps its pod templates. docs/kinds.md explains the keys.
# Each kind here needs a case in fixtures/cases/kinds, with one object that fails and one that passes.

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
  kind: [Service, ServiceAccount, PersistentVolume]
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
  ignoredFields: spec.nodeSets[].config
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
      merge: eck-zones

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

- group: packageregistry.k8s.elastic.co
  kind: PackageRegistry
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

# Monitoring

- group: monitoring.coreos.com
  kind: Prometheus
  templates:
    - &prometheus
      placement: spec
      volumes: spec.volumes
      resources: {prometheus: spec.resources, thanos-sidecar: spec.thanos.resources}
      containers: spec.containers
      controller: StatefulSet
      replicas: spec.replicas
      metadata: spec.podMetadata
      labels: {app.kubernetes.io/name: prometheus, app.kubernetes.io/instance: $name, prometheus: $name}
      claims: &prometheus-claims
        - {template: spec.storage.volumeClaimTemplate, when: {spec.storage.volumeClaimTemplate.spec: "*"}}
      merge: prometheus-shards
- group: monitoring.coreos.com
  kind: PrometheusAgent
  templates:
    - <<: *prometheus
      resources: {prometheus: spec.resources}
      daemonSetWhen: {spec.mode: DaemonSet}
      labels: {app.kubernetes.io/name: prometheus-agent, app.kubernetes.io/instance: $name}
- group: monitoring.coreos.com
  kind: Alertmanager
  templates:
    - &alertmanager
      placement: spec
      volumes: spec.volumes
      resources: {alertmanager: spec.resources}
      containers: spec.containers
      operatorRequests: memory
      controller: StatefulSet
      replicas: spec.replicas
      metadata: spec.podMetadata
      labels: {app.kubernetes.io/name: alertmanager, app.kubernetes.io/instance: $name, alertmanager: $name}
      claims: *prometheus-claims
- group: monitoring.coreos.com
  kind: ThanosRuler
  templates:
    - <<: *alertmanager
      resources: {thanos-ruler: spec.resources}
      labels: {app.kubernetes.io/name: thanos-ruler, app.kubernetes.io/instance: $name}

- group: operator.victoriametrics.com
  kind: VMSingle
  templates:
    - &victoria
      at: spec
      placement: .
      resources: .resources
      replicas: .replicaCount
      metadata: .podMetadata
      labels: {app.kubernetes.io/name: vmsingle, app.kubernetes.io/instance: $name}
      claims: [{spec: .storage}]
- group: operator.victoriametrics.com
  kind: VMAgent
  templates:
    - <<: *victoria
      daemonSetWhen: {.daemonSetMode: true}
      replicas: [.replicaCount, .shardCount]
      labels: {app.kubernetes.io/name: vmagent, app.kubernetes.io/instance: $name}
      claims: [{template: .statefulStorage.volumeClaimTemplate, when: {.statefulMode: true}}]
- group: operator.victoriametrics.com
  kind: VMAlert
  templates:
    - {<<: *victoria, labels: {app.kubernetes.io/name: vmalert, app.kubernetes.io/instance: $name}, claims: []}
- group: operator.victoriametrics.com
  kind: VMAuth
  templates:
    - {<<: *victoria, labels: {app.kubernetes.io/name: vmauth, app.kubernetes.io/instance: $name}, claims: []}
- group: operator.victoriametrics.com
  kind: VMAlertmanager
  templates:
    - &victoria-stateful
      <<: *victoria
      controller: StatefulSet
      labels: {app.kubernetes.io/name: vmalertmanager, app.kubernetes.io/instance: $name}
      claims: [{template: .storage.volumeClaimTemplate, when: {.storage.volumeClaimTemplate.spec: "*"}}]
- group: operator.victoriametrics.com
  kind: VMCluster
  otherFields: spec.requestsLoadBalancer.spec
  templates:
    - &victoria-part
      <<: *victoria-stateful
      name: vmstorage
      at: spec.vmstorage
      labels: {app.kubernetes.io/name: $template, app.kubernetes.io/instance: $name}
    - {<<: *victoria-part, name: vmselect, at: spec.vmselect}
    - {<<: *victoria-part, name: vminsert, at: spec.vminsert, controller: Replicated, claims: []}

- group: opentelemetry.io
  kind: OpenTelemetryCollector
  ignoredFields: spec.config
  templates:
    - unless: {spec.mode: sidecar}
      placement: spec
      volumes: spec.volumes
      resources: spec.resources
      daemonSetWhen: {spec.mode: daemonset}
      replicas: spec.replicas
      claims: [{template: "spec.volumeClaimTemplates[]", when: {spec.mode: statefulset}}]
    - name: targetAllocator
      at: spec.targetAllocator
      when: {.enabled: true}
      placement: .
      resources: .resources
      replicas: .replicas

- group: grafana.integreatly.org
  kind: Grafana
  templates:
    - unless: {spec.external: "*"}
      podTemplate: spec.deployment.spec.template
      partial: true
      operatorRequests: [cpu, memory]
      replicas: spec.deployment.spec.replicas
      claims:
        - spec: spec.persistentVolumeClaim.spec
          when: {"spec.deployment.spec.template.spec.volumes[].persistentVolumeClaim": "*"}

# Databases, queues and storage

- group: postgresql.cnpg.io
  kind: Cluster
  templates:
    - placement: spec
      lacks: [nodeSelector, affinity, tolerations]
      nodeSelector: spec.affinity.nodeSelector
      tolerations: spec.affinity.tolerations
      nodeAffinity: spec.affinity.nodeAffinity
      podAffinity: spec.affinity.additionalPodAffinity
      podAntiAffinity: spec.affinity.additionalPodAntiAffinity
      resources: {postgres: spec.resources}
      replicas: spec.instances
      metadata: spec.inheritedMetadata
      labels: {cnpg.io/cluster: $name}
      onePerNode:
        when: {spec.affinity.podAntiAffinityType: required}
        unless: {spec.affinity.enablePodAntiAffinity: false}
        topologyKey: spec.affinity.topologyKey
      claims:
        - {at: spec.storage, spec: .pvcTemplate, storageClass: .storageClass, size: .size}
        - {at: spec.walStorage, spec: .pvcTemplate, storageClass: .storageClass, size: .size}
- group: postgresql.cnpg.io
  kind: Pooler
  templates:
    - {podTemplate: spec.template, partial: true, replicas: spec.instances, labels: {cnpg.io/poolerName: $name}}

- group: acid.zalan.do
  kind: postgresql
  templates:
    - placement: spec
      lacks: [nodeSelector, affinity]
      nodeAffinity: spec.nodeAffinity
      resources: {postgres: spec.resources}
      operatorRequests: [cpu, memory]
      controller: StatefulSet
      replicas: spec.numberOfInstances
      claims: [{storageClass: spec.volume.storageClass, size: spec.volume.size}]
    - name: pooler
      when: {spec.enableConnectionPooler: true}
      nodeAffinity: spec.nodeAffinity
      tolerations: spec.tolerations
      resources: spec.connectionPooler.resources
      operatorRequests: [cpu, memory]
      replicas: spec.connectionPooler.numberOfInstances

- group: postgres-operator.crunchydata.com
  kind: PostgresCluster
  templates:
    - &crunchy
      at: spec.instances[]
      placement: .
      lacks: nodeSelector
      resources: .resources
      replicas: .replicas
      metadata: .metadata
      labels:
        postgres-operator.crunchydata.com/cluster: $name
        postgres-operator.crunchydata.com/instance-set: $template
      claims: [{spec: .dataVolumeClaimSpec}, {spec: .walVolumeClaimSpec}]
    - <<: *crunchy
      name: pgBouncer
      at: spec.proxy.pgBouncer
      labels: {postgres-operator.crunchydata.com/cluster: $name, postgres-operator.crunchydata.com/role: pgbouncer}
    - &crunchy-part
      <<: *crunchy
      name: pgAdmin
      at: spec.userInterface.pgAdmin
      labels: {postgres-operator.crunchydata.com/cluster: $name}
    - {<<: *crunchy-part, name: repoHost, at: spec.backups.pgbackrest.repoHost}
    - {<<: *crunchy-part, name: jobs, at: spec.backups.pgbackrest.jobs, controller: Job}
    - {<<: *crunchy-part, name: restore, at: spec.backups.pgbackrest.restore, controller: Job, when: {.enabled: true}}
    - {<<: *crunchy-part, name: dataSource, at: spec.dataSource.postgresCluster, controller: Job}
    - {<<: *crunchy-part, name: dataSource, at: spec.dataSource.pgbackrest, controller: Job}

- group: k8s.mariadb.com
  kind: MariaDB
  templates:
    - &mariadb
      placement: spec
      resources: spec.resources
      controller: StatefulSet
      replicas: spec.replicas
      metadata: spec.podMetadata
      labels: {app.kubernetes.io/instance: $name}
      onePerNode:
        when: {spec.affinity.antiAffinityEnabled: true}
        unless: {spec.affinity.podAntiAffinity: "*"}
      claims:
        - at: spec.storage
          unless: {spec.storage.ephemeral: true}
          spec: .volumeClaimTemplate
          storageClass: .storageClassName
          size: .size
    - &mariadb-exporter
      name: exporter
      when: {spec.metrics.enabled: true}
      placement: spec.metrics.exporter
      resources: spec.metrics.exporter.resources
    - &mariadb-restore
      name: restore
      at: spec.bootstrapFrom.restoreJob
      placement: .
      nodeSelector: [.nodeSelector, spec.nodeSelector]
      tolerations: [.tolerations, spec.tolerations]
      resources: .resources
      controller: Job
    - <<: *mariadb-restore
      name: replica restore
      at: spec.replication.replica.bootstrapFrom.restoreJob
      uncertainty: the operator may place the job beside the replica that it restores
- group: k8s.mariadb.com
  kind: MaxScale
  templates: [{<<: *mariadb, claims: []}, *mariadb-exporter]

- group: kafka.strimzi.io
  kind: Kafka
  otherFields: spec.jmxTrans.template.pod
  templates:
    - &strimzi-cluster
      name: zookeeper
      at: spec.zookeeper
      placement: .template.pod
      lacks: nodeSelector
      resources: .resources
      replicas: .replicas
      metadata: .template.pod.metadata
      labels: {strimzi.io/cluster: $name, strimzi.io/name: $name-$template}
      claims: &strimzi-claims
        - {at: .storage, storageClass: .class, size: .size}
        - {at: ".storage.volumes[]", storageClass: .class, size: .size}
    - {<<: *strimzi-cluster, name: kafka, at: spec.kafka, requiredLabel: .rack.topologyKey, merge: strimzi-brokers}
    - &strimzi-part
      name: cruiseControl
      at: spec.cruiseControl
      placement: .template.pod
      lacks: nodeSelector
      resources: .resources
      metadata: .template.pod.metadata
      labels: {strimzi.io/cluster: $name}
    - {<<: *strimzi-part, name: kafkaExporter, at: spec.kafkaExporter}
    - <<: *strimzi-part
      name: entityOperator
      at: spec.entityOperator
      resources: {topic-operator: .topicOperator.resources, user-operator: .userOperator.resources}
- group: kafka.strimzi.io
  kind: KafkaNodePool
  templates:
    - at: spec
      placement: .template.pod
      lacks: nodeSelector
      resources: .resources
      replicas: .replicas
      metadata: .template.pod.metadata
      labels: {strimzi.io/pool-name: $name}
      claims: *strimzi-claims
      merge: strimzi-pool
- group: kafka.strimzi.io
  kind: [KafkaMirrorMaker2, KafkaBridge]
  ignoredFields: spec.template.buildPod
  templates:
    - &strimzi-client
      placement: spec.template.pod
      lacks: nodeSelector
      resources: spec.resources
      replicas: spec.replicas
      metadata: spec.template.pod.metadata
      labels: {strimzi.io/cluster: $name}
      requiredLabel: spec.rack.topologyKey
- group: kafka.strimzi.io
  kind: KafkaConnect
  ignoredFields: spec.template.buildPod
  templates:
    - *strimzi-client
    - name: build
      at: spec.build
      placement: spec.template.buildPod
      lacks: nodeSelector
      resources: .resources
      controller: Job

- group: rabbitmq.com
  kind: RabbitmqCluster
  templates:
    - affinity: spec.affinity
      tolerations: spec.tolerations
      resources: {rabbitmq: spec.resources}
      override: spec.override.statefulSet.spec.template
      controller: StatefulSet
      replicas: spec.replicas
      labels: {app.kubernetes.io/name: $name, app.kubernetes.io/component: rabbitmq}
      claims:
        - template: spec.override.statefulSet.spec.volumeClaimTemplates[]
        - storageClass: spec.persistence.storageClassName
          size: spec.persistence.storage
          unless: {spec.persistence.storage: [0, 0Gi], spec.override.statefulSet.spec.volumeClaimTemplates: "*"}

- group: ceph.rook.io
  kind: CephCluster
  otherFields: [spec.placement.*.tolerations, spec.placement.*.nodeAffinity]
  templates:
    - &ceph-mon
      name: mon
      unless: {spec.external.enable: true}
      placement: [spec.placement.mon, spec.placement.all]
      lacks: &ceph-lacks [nodeSelector, schedulerName, runtimeClassName]
      bareAffinity: true
      resources: spec.resources.mon
      replicas: spec.mon.count
      labels: {app: rook-ceph-mon}
      onePerNode: {unless: {spec.mon.allowMultiplePerNode: true}}
      claims: [{template: spec.mon.volumeClaimTemplate}]
      merge: rook-mon
    - name: arbiter
      at: spec.placement.arbiter
      when: {spec.mon.stretchCluster: "*", spec.placement.arbiter: "*"}
      placement: .
      lacks: *ceph-lacks
      bareAffinity: true
      resources: spec.resources.mon
    - <<: *ceph-mon
      name: mgr
      placement: [spec.placement.mgr, spec.placement.all]
      resources: spec.resources.mgr
      replicas: spec.mgr.count
      labels: {app: rook-ceph-mgr}
      onePerNode: {unless: {spec.mgr.allowMultiplePerNode: true}}
      claims: []
      merge: rook-daemon
    # The number of OSDs on hosts depends on their disks, so these OSDs are not counted.
    - &ceph-osd
      name: osd
      placement: [spec.placement.osd, spec.placement.all]
      lacks: *ceph-lacks
      bareAffinity: true
      resources: spec.resources.osd
      controller: Job
      merge: rook-osd
    - <<: *ceph-osd
      name: prepareosd
      placement: [spec.placement.prepareosd, spec.placement.all]
      resources: spec.resources.prepareosd
    - at: spec.storage.storageClassDeviceSets[]
      placement: [.placement, spec.placement.all]
      lacks: *ceph-lacks
      bareAffinity: true
      schedulerName: .schedulerName
      resources: [.resources, spec.resources.osd]
      replicas: .count
      labels: {app: rook-ceph-osd}
      claims: [{template: ".volumeClaimTemplates[]"}]
      merge: rook-osd
    - at: spec.storage.storageClassDeviceSets[]
      name: prepare
      when: {.preparePlacement: "*"}
      placement: [.preparePlacement, spec.placement.all]
      lacks: *ceph-lacks
      bareAffinity: true
      schedulerName: .schedulerName
      controller: Job
      merge: rook-osd
- group: ceph.rook.io
  kind: CephFilesystem
  templates:
    - &ceph-daemon
      at: spec.metadataServer
      placement: .placement
      lacks: *ceph-lacks
      bareAffinity: true
      resources: .resources
      replicas: .activeCount
      labels: {app: rook-ceph-mds}
- group: ceph.rook.io
  kind: CephObjectStore
  templates:
    - <<: *ceph-daemon
      at: spec.gateway
      unless: {.externalRgwEndpoints: "*"}
      replicas: .instances
      labels: {app: rook-ceph-rgw}

# Workloads and batch

- group: argoproj.io
  kind: Rollout
  templates:
    - {podTemplate: spec.template, replicas: spec.replicas, unless: {spec.workloadRef: "*"}}
    - {at: spec.workloadRef, replicas: spec.replicas, merge: argo-rollout-ref}
- group: argoproj.io
  kind: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate]
  ignoredFields:
    - spec.podSpecPatch
    - spec.templateDefaults.podSpecPatch
    - spec.templates[].podSpecPatch
    - spec.templates[].steps[][].inline
    - spec.templates[].dag.tasks[].inline
  otherFields: spec.templates[].plugin
  templates:
    - &argo-template
      at: spec.templates[]
      placement: [., spec.templateDefaults, spec]
      lacks: topologySpreadConstraints
      resources: [.container.resources, .script.resources, ".containerSet.containers[].resources"]
      controller: Job
      metadata: .metadata
      claims: [{template: "spec.volumeClaimTemplates[]"}]
      uncertainties:
        .podSpecPatch: &argo-patch its podSpecPatch may change the pod
        spec.podSpecPatch: *argo-patch
        spec.templateDefaults.podSpecPatch: *argo-patch
      merge: argo-template
    - {at: spec.workflowTemplateRef, placement: spec, controller: Job, merge: argo-workflow-ref}
- group: argoproj.io
  kind: CronWorkflow
  ignoredFields:
    - spec.workflowSpec.podSpecPatch
    - spec.workflowSpec.templateDefaults.podSpecPatch
    - spec.workflowSpec.templates[].podSpecPatch
    - spec.workflowSpec.templates[].steps[][].inline
    - spec.workflowSpec.templates[].dag.tasks[].inline
  otherFields: spec.workflowSpec.templates[].plugin
  templates:
    - <<: *argo-template
      at: spec.workflowSpec.templates[]
      placement: [., spec.workflowSpec.templateDefaults, spec.workflowSpec]
      claims: [{template: "spec.workflowSpec.volumeClaimTemplates[]"}]
      uncertainties:
        .podSpecPatch: *argo-patch
        spec.workflowSpec.podSpecPatch: *argo-patch
        spec.workflowSpec.templateDefaults.podSpecPatch: *argo-patch
    - {at: spec.workflowSpec.workflowTemplateRef, placement: spec.workflowSpec, controller: Job, merge: argo-workflow-ref}

- group: keda.sh
  kind: ScaledJob
  templates: [{podTemplate: spec.jobTargetRef.template, controller: Job}]

- group: serving.knative.dev
  kind: [Service, Configuration]
  templates: [{podTemplate: spec.template}]

- group: ray.io
  kind: RayCluster
  templates:
    - &ray-head {name: head, at: spec.headGroupSpec, podTemplate: .template}
    - &ray-workers
      at: spec.workerGroupSpecs[]
      unless: {spec.enableInTreeAutoscaling: true}
      nameFrom: .groupName
      podTemplate: .template
      replicas: [.replicas, .numOfHosts]
      maxReplicas: .maxReplicas
    - <<: *ray-workers
      unless: {}
      when: {spec.enableInTreeAutoscaling: true}
      replicas: [.minReplicas, .numOfHosts]
- group: ray.io
  kind: RayService
  templates:
    - {<<: *ray-head, at: spec.rayClusterConfig.headGroupSpec}
    - <<: *ray-workers
      at: spec.rayClusterConfig.workerGroupSpecs[]
      unless: {spec.rayClusterConfig.enableInTreeAutoscaling: true}
    - <<: *ray-workers
      at: spec.rayClusterConfig.workerGroupSpecs[]
      unless: {}
      when: {spec.rayClusterConfig.enableInTreeAutoscaling: true}
      replicas: [.minReplicas, .numOfHosts]
- group: ray.io
  kind: RayJob
  templates:
    - {<<: *ray-head, at: spec.rayClusterSpec.headGroupSpec, controller: Job}
    - {at: "spec.rayClusterSpec.workerGroupSpecs[]", nameFrom: .groupName, podTemplate: .template, controller: Job}
    - {name: submitter, podTemplate: spec.submitterPodTemplate, partial: true, controller: Job}

- group: sparkoperator.k8s.io
  kind: SparkApplication
  templates:
    - &spark
      name: driver
      at: spec.driver
      podTemplate: .template
      partial: true
      nodeSelector: [.nodeSelector, spec.nodeSelector]
      affinity: .affinity
      tolerations: .tolerations
      schedulerName: [.schedulerName, spec.batchScheduler]
      controller: Job
      merge: spark
    - {<<: *spark, name: executor, at: spec.executor}
- group: sparkoperator.k8s.io
  kind: ScheduledSparkApplication
  templates:
    - &scheduled-spark
      <<: *spark
      at: spec.template.driver
      nodeSelector: [.nodeSelector, spec.template.nodeSelector]
      schedulerName: [.schedulerName, spec.template.batchScheduler]
    - {<<: *scheduled-spark, name: executor, at: spec.template.executor}

- group: kubeflow.org
  kind: PyTorchJob
  templates: [{podTemplate: spec.pytorchReplicaSpecs.*.template, controller: Job}]
- group: kubeflow.org
  kind: TFJob
  templates: [{podTemplate: spec.tfReplicaSpecs.*.template, controller: Job}]
- group: kubeflow.org
  kind: MPIJob
  templates: [{podTemplate: spec.mpiReplicaSpecs.*.template, controller: Job}]
- group: kubeflow.org
  kind: XGBoostJob
  templates: [{podTemplate: spec.xgbReplicaSpecs.*.template, controller: Job}]
- group: kubeflow.org
  kind: PaddleJob
  templates: [{podTemplate: spec.paddleReplicaSpecs.*.template, controller: Job}]
- group: kubeflow.org
  kind: JAXJob
  templates: [{podTemplate: spec.jaxReplicaSpecs.*.template, controller: Job}]

- group: trainer.kubeflow.org
  kind: [TrainingRuntime, ClusterTrainingRuntime]
  templates:
    - podTemplate: spec.template.spec.replicatedJobs[].template.spec.template
      controller: Job
      uncertainty: the TrainJob that uses this runtime may patch the pod
- group: trainer.kubeflow.org
  kind: TrainJob
  ignoredFields: [spec.runtimePatches, spec.podTemplateOverrides, spec.podSpecOverrides]
  templates:
    - at: spec.runtimeRef
      controller: Job
      uncertainties:
        spec.runtimePatches: its runtimePatches may change the pod
        spec.podTemplateOverrides: its podTemplateOverrides may change the pod
        spec.podSpecOverrides: its podSpecOverrides may change the pod
      merge: kubeflow-runtime

- group: jobset.x-k8s.io
  kind: JobSet
  templates: [{podTemplate: "spec.replicatedJobs[].template.spec.template", controller: Job}]

- group: leaderworkerset.x-k8s.io
  kind: LeaderWorkerSet
  templates:
    - {name: leader, at: spec.leaderWorkerTemplate.leaderTemplate, podTemplate: ., replicas: spec.replicas}
    - {name: worker, podTemplate: spec.leaderWorkerTemplate.workerTemplate, replicas: spec.replicas, merge: leader-worker-workers}

- group: apps.kruise.io
  kind: CloneSet
  templates:
    - &kruise {podTemplate: spec.template, replicas: spec.replicas, claims: [{template: "spec.volumeClaimTemplates[]"}]}
- group: apps.kruise.io
  kind: StatefulSet
  templates: [{<<: *kruise, controller: StatefulSet}]
- group: apps.kruise.io
  kind: DaemonSet
  templates: [{podTemplate: spec.template, controller: DaemonSet}]
- group: apps.kruise.io
  kind: BroadcastJob
  templates: [{podTemplate: spec.template, controller: Job}]
- group: apps.kruise.io
  kind: AdvancedCronJob
  templates:
    - {at: spec.template.jobTemplate, podTemplate: .spec.template, controller: Job}
    - {at: spec.template.broadcastJobTemplate, podTemplate: .spec.template, controller: Job}
- group: apps.kruise.io
  kind: UnitedDeployment
  ignoredFields: ["spec.topology.subsets[].tolerations", "spec.topology.subsets[].patch"]
  templates:
    - {at: spec.template.*, podTemplate: .spec.template, claims: [{template: ".spec.volumeClaimTemplates[]"}], merge: kruise-subsets}
- group: apps.kruise.io
  kind: WorkloadSpread
  ignoredFields: ["spec.subsets[].tolerations", "spec.subsets[].patch"]
  templates:
    - at: spec.subsets[]
      controller: Job
      uncertainty: the WorkloadSpread may send the pods to another subset
      merge: kruise-spread

- group: apps.openshift.io
  kind: DeploymentConfig
  templates: [{podTemplate: spec.template, replicas: spec.replicas}]

- group: tekton.dev
  kind: TaskRun
  templates:
    - placement: spec.podTemplate
      resources: [spec.computeResources, "spec.taskSpec.steps[].computeResources"]
      controller: Job
      uncertainties: {"spec.stepSpecs[].computeResources": its stepSpecs may change the steps' resources}
- group: tekton.dev
  kind: PipelineRun
  templates:
    - unless: {apiVersion: tekton.dev/v1beta1}
      placement: spec.taskRunTemplate.podTemplate
      controller: Job
      uncertainties: {"spec.taskRunSpecs[].podTemplate": &tekton-tasks every task may have a pod template of its own}
    - &tekton-task
      at: spec.taskRunSpecs[]
      unless: {apiVersion: tekton.dev/v1beta1}
      nameFrom: .pipelineTaskName
      placement: [.podTemplate, spec.taskRunTemplate.podTemplate]
      resources: .computeResources
      controller: Job
    - when: {apiVersion: tekton.dev/v1beta1}
      placement: spec.podTemplate
      controller: Job
      uncertainties: {"spec.taskRunSpecs[].taskPodTemplate": *tekton-tasks}
    - <<: *tekton-task
      unless: {}
      when: {apiVersion: tekton.dev/v1beta1}
      placement: [.taskPodTemplate, spec.podTemplate]

- group: triggers.tekton.dev
  kind: TriggerTemplate
  optional: true
  shapeNames: true
  otherFields: spec
  templates:
    - at: spec.resourcetemplates[]
      when: {.kind: [PipelineRun, TaskRun]}
      controller: Job
      uncertainty: Tekton's default pod template may add to the pod
      merge: tekton-trigger
- group: operator.tekton.dev
  kind: TektonConfig
  shapeNames: true
  otherFields: spec
  templates:
    - &tekton-default
      name: default-pod-template
      decode: spec.pipeline.options.configMaps.config-defaults.data.default-pod-template
      placement: .
      controller: Job
      uncertainty: a run's own pod template wins over this default
    - {<<: *tekton-default, decode: spec.pipeline.default-pod-template}
    - &tekton-assistant
      <<: *tekton-default
      name: default-affinity-assistant-pod-template
      decode: spec.pipeline.options.configMaps.config-defaults.data.default-affinity-assistant-pod-template
    - {<<: *tekton-assistant, decode: spec.pipeline.default-affinity-assistant-pod-template}
    - &tekton-components
      name: components
      at: spec.config
      nodeSelector: .nodeSelector
      tolerations: .tolerations
      uncertainty: the options of each component may change its pod
- group: operator.tekton.dev
  kind: TektonPipeline
  shapeNames: true
  otherFields: spec
  templates:
    - {<<: *tekton-default, decode: spec.options.configMaps.config-defaults.data.default-pod-template}
    - {<<: *tekton-default, decode: spec.default-pod-template}
    - *tekton-components

- group: batch.volcano.sh
  kind: Job
  shapeNames: true
  templates:
    - at: spec.tasks[]
      podTemplate: .template
      controller: Job
      uncertainty: Volcano's own scheduler places the pod, and its admission may add tolerations

- group: flink.apache.org
  kind: FlinkDeployment
  shapeNames: true
  templates:
    - &flink
      at: spec
      podTemplate: spec.podTemplate
      partial: true
      controller: Job
      uncertainties:
        spec.flinkConfiguration.kubernetes.jobmanager.tolerations: &flink-setting its flinkConfiguration changes the pod
        spec.flinkConfiguration.kubernetes.taskmanager.tolerations: *flink-setting
        spec.flinkConfiguration.kubernetes.jobmanager.node-selector: *flink-setting
        spec.flinkConfiguration.kubernetes.taskmanager.node-selector: *flink-setting
        spec.flinkConfiguration.kubernetes.pod-template-file.default: *flink-setting
        spec.flinkConfiguration.kubernetes.pod-template-file.jobmanager: *flink-setting
        spec.flinkConfiguration.kubernetes.pod-template-file.taskmanager: *flink-setting
      merge: flink
    - &flink-role {<<: *flink, name: jobManager, at: spec.jobManager, when: {.podTemplate: "*"}, override: .podTemplate}
    - {<<: *flink-role, name: taskManager, at: spec.taskManager}
- group: flinkoperator.k8s.io
  kind: FlinkCluster
  optional: true
  shapeNames: true
  templates:
    - &flink-cluster
      name: jobManager
      at: spec.jobManager
      placement: .
      lacks: [topologySpreadConstraints, schedulerName, runtimeClassName]
      resources: .resources
      replicas: .replicas
      uncertainties: {spec.batchScheduler: &flink-batch a batch scheduler places the pod, spec.batchSchedulerName: *flink-batch}
    - {<<: *flink-cluster, name: taskManager, at: spec.taskManager}
    # In application mode the job runs in the job manager.
    - {<<: *flink-cluster, name: job, at: spec.job, unless: {.mode: Application}, controller: Job}

- group: serving.kserve.io
  kind: InferenceService
  shapeNames: true
  templates:
    - &kserve
      at: spec.predictor
      when: {.containers: "*"}
      unless: &model-mesh {metadata.annotations.serving.kserve.io/deploymentMode: ModelMesh}
      podSpec: .
      operatorRequests: [cpu, memory]
      controller: Job
      uncertainties: {.model: &kserve-runtime its ServingRuntime may add a selector and tolerations}
    - <<: *kserve
      when: {}
      unless: {<<: *model-mesh, .containers: "*"}
      resources: {kserve-container: [.model.resources, .*.resources]}
      uncertainty: *kserve-runtime
    - {<<: *kserve, name: worker, at: spec.predictor.workerSpec, when: {}, uncertainty: *kserve-runtime}
    - {<<: *kserve, name: transformer, at: spec.transformer, when: {}}
    - {<<: *kserve, name: explainer, at: spec.explainer, when: {}}

- group: kubevirt.io
  kind: VirtualMachine
  templates:
    - &machine
      at: spec.template.spec
      placement: .
      volumes: .volumes
      resources: .domain.resources
      metadata: spec.template.metadata
      claims:
        - {at: "spec.dataVolumeTemplates[].spec", spec: .pvc, storageClass: .storage.storageClassName}
      merge: kubevirt
- group: kubevirt.io
  kind: VirtualMachineInstance
  templates: [{<<: *machine, at: spec, metadata: metadata, claims: []}]

- group: actions.github.com
  kind: AutoscalingRunnerSet
  templates:
    - {podTemplate: spec.template, controller: Job}
    - {name: listener, podTemplate: spec.listenerTemplate, partial: true}
- group: actions.summerwind.dev
  kind: [RunnerDeployment, RunnerReplicaSet]
  shapeNames: true
  templates:
    - &runner
      at: spec.template.spec
      podSpec: .
      resources: {runner: .resources, docker: .dockerdContainerResources}
      controller: Job
      uncertainty: the controller adds containers, and may replace their resources
- group: actions.summerwind.dev
  kind: Runner
  shapeNames: true
  templates: [{<<: *runner, at: spec}]
- group: actions.summerwind.dev
  kind: RunnerSet
  shapeNames: true
  templates: [{podTemplate: spec.template, partial: true, controller: Job}]

- group: gateway.envoyproxy.io
  kind: EnvoyProxy
  ignoredFields: spec.provider.kubernetes.*.patch
  templates:
    - unless: {spec.provider.type: Host, spec.provider.kubernetes.envoyDaemonSet: "*"}
      placement: spec.provider.kubernetes.envoyDeployment.pod
      resources: spec.provider.kubernetes.envoyDeployment.container.resources
      replicas: spec.provider.kubernetes.envoyDeployment.replicas
      metadata: spec.provider.kubernetes.envoyDeployment.pod
      uncertainties: {spec.provider.kubernetes.envoyDeployment.patch: &envoy-patch its patch may change the pod}
    - at: spec.provider.kubernetes.envoyDaemonSet
      when: {spec.provider.kubernetes.envoyDaemonSet: "*"}
      placement: .pod
      resources: .container.resources
      controller: DaemonSet
      metadata: .pod
      uncertainties: {.patch: *envoy-patch}

# Cluster services

- group: cert-manager.io
  kind: [Issuer, ClusterIssuer]
  optional: true
  shapeNames: true
  templates:
    - &solver
      at: spec.acme.solvers[].http01.ingress
      itemName: solver
      placement: .podTemplate.spec
      lacks: [topologySpreadConstraints, schedulerName, runtimeClassName]
      controller: Job
    - {<<: *solver, at: "spec.acme.solvers[].http01.gatewayHTTPRoute"}

# A Plan runs a Job on each node that it selects, as a DaemonSet runs a pod. With no selector it selects none.
- group: upgrade.cattle.io
  kind: Plan
  optional: true
  templates:
    - at: spec.nodeSelector
      labelSelector: .
      tolerations: spec.tolerations
      controller: DaemonSet

- group: operator.openshift.io
  kind: IngressController
  templates:
    - labelSelector: spec.nodePlacement.nodeSelector
      tolerations: spec.nodePlacement.tolerations
      replicas: spec.replicas

- group: observability.openshift.io
  kind: ClusterLogForwarder
  templates:
    - &log-collector
      unless: {spec.managementState: Unmanaged}
      placement: spec.collector
      lacks: [topologySpreadConstraints, schedulerName, runtimeClassName]
      addedTolerations:
        - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
        - {key: node.kubernetes.io/disk-pressure, operator: Exists, effect: NoSchedule}
      resources: spec.collector.resources
      controller: DaemonSet
      uncertainties:
        metadata.annotations.logging.openshift.io/dev-preview-enable-collector-as-deployment: >-
          its annotation may make the collector a Deployment
- group: logging.openshift.io
  kind: ClusterLogging
  optional: true
  otherFields: spec
  templates:
    - <<: *log-collector
      at: spec.collection
      placement: [., .logs.fluentd]
      resources: [.resources, .logs.fluentd.resources]
      uncertainties: {}

- group: nvidia.com
  kind: ClusterPolicy
  ignoredFields: spec.kataManager.config
  templates:
    - tolerations: spec.daemonsets.tolerations
      controller: Job
      uncertainty: the operator's DaemonSets run on the nodes with a GPU, so they are checked as a pod that asks for one
      merge: gpu-operator

# Pods that a program makes from its own settings

- kind: ProwJobs
  documentKeys: [periodics, presubmits, postsubmits]
  templates:
    - &prow
      at: .periodics[]
      when: {.spec: "*"}
      podSpec: .spec
      controller: Job
      uncertainty: Prow may run the job in another cluster, and its defaults may add to the pod
    - &prow-presubmit {<<: *prow, at: ".presubmits.*[]"}
    - &prow-postsubmit {<<: *prow, at: ".postsubmits.*[]"}
    # A repository's own .prow.yaml has no map of repositories.
    - {<<: *prow, at: ".presubmits[]"}
    - {<<: *prow, at: ".postsubmits[]"}

- group: ""
  kind: ConfigMap
  otherFields: .
  templates:
    # A whole pod, such as Airflow's worker template. The helper pod of local-path-provisioner is given a nodeName.
    - &pod-in-text
      decode: data.*
      when: {.kind: Pod, .spec: "*"}
      unless: {.metadata.name: helper-pod}
      podTemplate: .
      controller: Job
      uncertainty: the program that reads this pod may add to it
    - {<<: *pod-in-text, when: {.spec.containers: "*"}, unless: {.kind: Pod}}
    - &jenkins
      decode: data.*
      at: .jenkins.clouds[].kubernetes.templates[]
      controller: Job
      uncertainty: &jenkins-pipeline a pipeline may add to the agent's pod
      merge: jenkins-agent
    - &gitlab
      decode: data.config.template.toml
      format: toml
      at: .runners[].kubernetes
      itemName: jobs
      nodeSelector: .node_selector
      schedulerName: .scheduler_name
      runtimeClassName: .runtime_class_name
      controller: Job
      uncertainty: the runner's environment and a job's variables may change the pod
      merge: gitlab-runner
    - {<<: *gitlab, decode: data.config.toml}
    - {<<: *tekton-default, decode: data.default-pod-template}
    - {<<: *tekton-assistant, decode: data.default-affinity-assistant-pod-template}
    - &openshift-monitoring
      decode: data.config.yaml
      at: .*
      when: {metadata.name: &monitoring-configs [cluster-monitoring-config, user-workload-monitoring-config], .nodeSelector: "*"}
      placement: .
      resources: .resources
      controller: Job
      uncertainty: OpenShift's monitoring operator has defaults of its own for some components
    - <<: *openshift-monitoring
      when: {metadata.name: *monitoring-configs, .tolerations: "*"}
      unless: {.nodeSelector: "*"}
    - {<<: *prow, decode: data.*}
    - {<<: *prow-presubmit, decode: data.*}
    - {<<: *prow-postsubmit, decode: data.*}

# JupyterHub's chart hands its values to the hub in a Secret. Nothing else in a Secret is read.
- group: ""
  kind: Secret
  ignoredFields: .
  templates:
    - decode: data.values.yaml
      when: {.Chart.Name: "*", .singleuser: "*"}
      operatorRequests: memory
      controller: Job
      uncertainties:
        .hub.extraConfig: &hub-config the hub's own configuration may change the pod
        .hub.extraFiles: *hub-config
        .hub.existingSecret: *hub-config
        .hub.config.JupyterHub.spawner_class: *hub-config
        .hub.config.KubeSpawner: *hub-config
        .hub.config.Spawner: *hub-config
        .singleuser.extraPodConfig: singleuser.extraPodConfig may change the pod
      merge: jupyterhub

# The same programs, in the values of a chart that is not on disk

- kind: JupyterHub
  valuesKeys: singleuser
  ignoredFields: [singleuser, scheduling.userPods]
  templates: [{operatorRequests: memory, controller: Job, merge: jupyterhub}]
- kind: Airflow
  valuesKeys: [executor, podTemplate]
  templates:
    - {<<: *pod-in-text, name: podTemplate, decode: podTemplate}
    - name: workers
      when: {executor: "*", workers: "*"}
      placement: [workers.kubernetes, workers, .]
      resources: [workers.kubernetes.resources, workers.resources]
      controller: Job
- kind: Jenkins
  valuesKeys: [controller, agent]
  templates:
    - {<<: *jenkins, decode: controller.JCasC.configScripts.*}
    - {<<: *jenkins, decode: agent.podTemplates.*, at: ".[]"}
    - name: agent
      decode: agent.yamlTemplate
      unless: {agent.enabled: false}
      podTemplate: .
      partial: true
      nodeSelector: agent.nodeSelector
      resources: {jnlp: agent.resources}
      controller: Job
      uncertainty: *jenkins-pipeline
- kind: GitLabRunner
  valuesKeys: runners
  templates: [{<<: *gitlab, decode: runners.config}]

# Kinds whose selectors and tolerations choose nodes or clusters for something other than a pod of their own.

- {group: node.k8s.io, kind: RuntimeClass, templates: []}
- {group: resource.k8s.io, kind: "*", templates: []}
- {group: storage.k8s.io, kind: "*", templates: []}
- {group: cilium.io, kind: "*", templates: []}
- {group: projectcalico.org, kind: "*", templates: []}
- {group: crd.projectcalico.org, kind: "*", templates: []}
- {group: metallb.io, kind: [L2Advertisement, BGPAdvertisement, BGPPeer], templates: []}
- {group: frrk8s.metallb.io, kind: FRRConfiguration, templates: []}
- {group: nmstate.io, kind: NodeNetworkConfigurationPolicy, templates: []}
- {group: sriovnetwork.openshift.io, kind: [SriovNetworkNodePolicy, SriovNetworkPoolConfig], templates: []}
- {group: machineconfiguration.openshift.io, kind: MachineConfigPool, templates: []}
- {group: kueue.x-k8s.io, kind: ResourceFlavor, templates: []}
- {group: dashboard.opendatahub.io, kind: AcceleratorProfile, templates: []}
- {group: infrastructure.opendatahub.io, kind: HardwareProfile, templates: []}
- {group: grafana.integreatly.org, kind: GrafanaDashboard, templates: []}
- {group: integreatly.org, kind: GrafanaDashboard, templates: []}
- {group: policy.karmada.io, kind: "*", templates: []}
- {group: cluster.open-cluster-management.io, kind: Placement, templates: []}
- {group: longhorn.io, kind: [Volume, BackingImage], templates: []}
- {group: capsule.clastix.io, kind: Tenant, templates: []}
- {group: readiness.node.x-k8s.io, kind: NodeReadinessRule, templates: []}

# Kinds that are not searched for pod templates. Anything in them that resembles a pod is a schema,
# a pattern to match, a patch, an object for another cluster, or something that is checked after rendering.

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
- group: apps.kruise.io
  kind: SidecarSet
  templates: []
- group: work.karmada.io
  kind: "*"
  templates: []
- group: work.open-cluster-management.io
  kind: "*"
  templates: []
- group: policy.open-cluster-management.io
  kind: "*"
  templates: []
