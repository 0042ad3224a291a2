{{- define "platformbundle.podLabels" -}}
{{- $labels := deepCopy (.Values.podLabels | default dict) }}
{{- if not .Values.sidecarInjection }}
  {{- $labels = merge $labels (dict "sidecar.istio.io/inject" "false" "istio.io/dataplane-mode" "none" "kuma.io/sidecar-injection" "disabled") }}
{{- end }}
{{- include "platformbundle.labelsWith" (list . $labels) }}
{{- end }}

{{- define "platformbundle.podAnnotations" -}}
{{- $annotations := dict "kubectl.kubernetes.io/default-container" "manager" }}
{{- if not .Values.sidecarInjection }}
  {{- $annotations = merge $annotations (dict "linkerd.io/inject" "disabled" "consul.hashicorp.com/connect-inject" "false") }}
{{- end }}
{{- with .Values.sourceMirrors.mirrors }}
  {{- $_ := set $annotations "checksum/mirrors" (toYaml . | sha256sum) }}
{{- end }}
{{- with .Values.clusterProfileProviders }}
  {{- $_ := set $annotations "checksum/providers" (toYaml . | sha256sum) }}
{{- end }}
{{- with .Values.extraCA.pem }}
  {{- $_ := set $annotations "checksum/ca" (sha256sum .) }}
{{- end }}
{{- range $key, $value := .Values.podAnnotations }}
  {{- $_ := set $annotations $key (toString $value) }}
{{- end }}
{{- toYaml $annotations }}
{{- end }}

{{- define "platformbundle.args" -}}
- --namespace=$(POD_NAMESPACE)
- --leader-elect
- --health-probe-bind-address=:{{ .Values.healthPort }}
- --zap-log-level={{ .Values.log.level }}
- --zap-encoder={{ .Values.log.format }}
{{- if .Values.metrics.enabled }}
- --metrics-bind-address=:{{ .Values.metrics.port }}
{{- if .Values.metrics.tlsSecret }}
- --metrics-cert-path=/etc/platformbundle/metrics
{{- end }}
{{- end }}
{{- /* Plain manifests hold the namespace and the CRDs, and kubectl delete heeds no annotation. */}}
{{- if not .Release.Service }}
- --protect-state
{{- end }}
{{- with .Values.clusterName }}
- {{ print "--cluster-name=" . | quote }}
{{- end }}
{{- if or .Values.requireServiceAccount (not .Values.rbac.clusterAdmin) }}
- --require-service-account
{{- end }}
{{- if include "platformbundle.mirrorsSecret" . }}
- --source-mirrors=/etc/platformbundle/mirrors/mirrors.yaml
{{- end }}
{{- if .Values.clusterProfileProviders }}
- --clusterprofile-provider-file=/etc/platformbundle/providers/providers.json
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- define "platformbundle.env" -}}
- name: POD_NAMESPACE
  valueFrom:
    fieldRef:
      fieldPath: metadata.namespace
{{- /* A fleet installs this image in its members. */}}
- name: PLATFORMBUNDLE_IMAGE
  value: {{ include "platformbundle.image" . | quote }}
- name: PLATFORMBUNDLE_MEMORY_LIMIT
  valueFrom:
    resourceFieldRef:
      resource: limits.memory
      divisor: "1"
{{- with include "platformbundle.goMemLimit" . }}
- name: GOMEMLIMIT
  value: {{ quote . }}
{{- end }}
{{- with .Values.proxy.httpProxy }}
- name: HTTP_PROXY
  value: {{ quote . }}
{{- end }}
{{- with .Values.proxy.httpsProxy }}
- name: HTTPS_PROXY
  value: {{ quote . }}
{{- end }}
{{- /* It is set even with no proxy above, which may come from extraEnv. */}}
- name: NO_PROXY
  value: {{ concat (list "$(KUBERNETES_SERVICE_HOST)" ".svc" ".cluster.local") (.Values.proxy.noProxy | default list) | join "," | quote }}
{{- if or .Values.extraCA.pem .Values.extraCA.existingConfigMap }}
- name: SSL_CERT_DIR
  value: /etc/ssl/certs:/etc/platformbundle/ca
{{- end }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* Each is mounted at /etc/platformbundle/NAME. */}}
{{- define "platformbundle.volumes" -}}
{{- with include "platformbundle.mirrorsSecret" . }}
- name: mirrors
  secret:
    secretName: {{ quote . }}
{{- end }}
{{- if .Values.clusterProfileProviders }}
- name: providers
  secret:
    secretName: {{ include "platformbundle.name" . }}-providers
{{- end }}
{{- if and .Values.metrics.enabled .Values.metrics.tlsSecret }}
- name: metrics
  secret:
    secretName: {{ quote .Values.metrics.tlsSecret }}
{{- end }}
{{- if or .Values.extraCA.pem .Values.extraCA.existingConfigMap }}
- name: ca
  projected:
    sources:
    {{- if .Values.extraCA.pem }}
    - configMap:
        name: {{ include "platformbundle.name" . }}-ca
    {{- end }}
    {{- with .Values.extraCA.existingConfigMap }}
    - configMap:
        name: {{ quote . }}
    {{- end }}
{{- end }}
{{- end }}
