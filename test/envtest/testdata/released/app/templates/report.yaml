apiVersion: v1
kind: ConfigMap
metadata: {name: report}
data:
  mode: {{ .Values.mode }}
  limit: {{ .Values.limit | quote }}
  extra:
