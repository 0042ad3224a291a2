{{- with .Values.clusterProfileProviders -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "platformbundle.name" $ }}-providers
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "platformbundle.labels" $ | nindent 4 }}
data:
  providers.json: {{ dict "providers" . | toJson | b64enc }}
{{- end }}
