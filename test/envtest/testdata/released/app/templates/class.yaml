{{- $live := lookup "networking.k8s.io/v1" "IngressClass" "" .Release.Namespace }}
{{- $owner := dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live }}
{{- if or (not $live) (eq $owner .Release.Name) }}
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: {{ .Release.Namespace }}}
spec: {controller: example.com/web}
{{- end }}
