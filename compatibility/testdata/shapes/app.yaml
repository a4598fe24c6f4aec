apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata: {name: common}
spec:
  podTemplate: {spec: {nodeSelector: {pool: db}}}
  jobManager: {resource: {cpu: 1}}
  taskManager: {resource: {cpu: 1}}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata: {name: one-role}
spec:
  podTemplate: {spec: {nodeSelector: {pool: db}}}
  taskManager: {podTemplate: {spec: {nodeSelector: {pool: db}}}}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata: {name: only-role}
spec:
  taskManager: {podTemplate: {spec: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}}}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata: {name: both-roles}
spec:
  jobManager: {podTemplate: {spec: {nodeSelector: {pool: db}}}}
  taskManager: {podTemplate: {spec: {nodeSelector: {pool: db}}}}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: one}
spec:
  tasks: [{name: worker, template: {spec: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}}}]
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: two}
spec:
  tasks:
    - {name: master, template: {spec: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}}}
    - {template: {spec: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: predictor}
spec:
  predictor: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: both}
spec:
  predictor: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}
  transformer: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: transformer}
spec:
  predictor: {model: {}}
  transformer: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: one}
spec:
  acme:
    solvers:
      - http01: {ingress: {podTemplate: {spec: {nodeSelector: {pool: db}}}}}
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: two}
spec:
  acme:
    solvers:
      - http01: {ingress: {podTemplate: {spec: {nodeSelector: {pool: db}}}}}
      - http01: {ingress: {podTemplate: {spec: {nodeSelector: {pool: db}}}}}
      - http01: {ingress: {}}
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: runners}
spec:
  template: {spec: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}}
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerSet
metadata: {name: runners}
spec:
  template: {spec: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}}
---
apiVersion: operator.tekton.dev/v1alpha1
kind: TektonConfig
metadata: {name: config}
spec:
  config: {priorityClassName: high}
  pipeline:
    options:
      deployments:
        controller: {spec: {template: {spec: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}}}}
---
apiVersion: triggers.tekton.dev/v1beta1
kind: TriggerTemplate
metadata: {name: build}
spec:
  resourcetemplates:
    - {apiVersion: tekton.dev/v1, kind: PipelineRun, spec: {}}
    - {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {nodeSelector: {pool: db}, containers: [{name: app, image: app}]}}}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: hub}
spec:
  chart: {spec: {chart: jupyterhub, sourceRef: {kind: HelmRepository, name: hub}}}
  values:
    singleuser:
      nodeSelector: {pool: db}
      profileList:
        - display_name: Plain
        - kubespawner_override: {tolerations: [{key: other, operator: Exists}]}
