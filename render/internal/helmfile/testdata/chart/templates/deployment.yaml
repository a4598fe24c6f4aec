{{- /* This chart shows in its pod template all that it was given. */ -}}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name | quote }}, namespace: {{ .Release.Namespace | quote }}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations:
        values: {{ toJson .Values | quote }}
        {{- if .Values.capabilities }}
        capabilities: >-
          {{ .Capabilities.KubeVersion.Minor }}
          top={{ .Capabilities.APIVersions.Has "top.example/v1" }}
          own={{ .Capabilities.APIVersions.Has "own.example/v1" }}
        {{- end }}
    spec:
      containers: [{name: app, image: app}]
