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
    - {name: restore, at: spec.bootstrapFrom.restoreJob, placement: ., resources: .resources, controller: Job}
- group: k8s.mariadb.com
  kind: MaxScale
  templates: [{<<: *mariadb, claims: []}, *mariadb-exporter]

- group: kafka.strimzi.io
  kind: Kafka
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
  templates:
    - {at: spec.template.*, podTemplate: .spec.template, claims: [{template: ".spec.volumeClaimTemplates[]"}], merge: kruise-subsets}
- group: apps.kruise.io
  kind: WorkloadSpread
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
    - {name: listener, at: spec.listenerTemplate, podTemplate: ., partial: true}

- group: gateway.envoyproxy.io
  kind: EnvoyProxy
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
