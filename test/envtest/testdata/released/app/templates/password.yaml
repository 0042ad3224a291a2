{{- $password := randAlphaNum 24 }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ $password | b64enc }}
  url: {{ printf "postgres://app:%s@db/%s" $password .Values.mode | b64enc }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {checksum/password: {{ sha256sum $password | quote }}}
    spec:
      containers: [{name: main, image: "registry.example.com/app:1"}]
