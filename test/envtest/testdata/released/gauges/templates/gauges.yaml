apiVersion: released.example.com/v1
kind: Gauge
metadata: {name: main}
spec: {size: 1}
{{- if .Capabilities.APIVersions.Has "released.example.com/v1/Gauge" }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: guarded}
{{- end }}
