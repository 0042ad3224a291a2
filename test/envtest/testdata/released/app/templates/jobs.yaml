{{- define "pod" }}
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: "registry.example.com/setup:1"}]}
{{- end }}
apiVersion: batch/v1
kind: Job
metadata: {name: finished}
spec:
  ttlSecondsAfterFinished: 3600
  {{- include "pod" . }}
---
apiVersion: batch/v1
kind: Job
metadata: {name: expired}
spec:
  ttlSecondsAfterFinished: 60
  {{- include "pod" . }}
{{- range list "install" "upgrade" "rollback" "delete" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ . }}
  annotations: {helm.sh/hook: pre-{{ . }}}
spec:
  {{- include "pod" . }}
{{- end }}
