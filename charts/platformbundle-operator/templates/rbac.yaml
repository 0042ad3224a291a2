{{- if and .Values.rbac.clusterAdmin .Values.rbac.impersonateNamespaces }}
  {{- fail "rbac.impersonateNamespaces limits nothing while the operator has every right: set rbac.clusterAdmin to false" }}
{{- end -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "platformbundle.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "platformbundle.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "platformbundle.name" . }}
  labels:
    {{- include "platformbundle.labels" . | nindent 4 }}
rules:
{{- if .Values.rbac.clusterAdmin }}
# A bundle may hold any object, RBAC rules included, and Kubernetes lets nobody grant more than they have.
- apiGroups: ["*"]
  resources: ["*"]
  verbs: ["*"]
- nonResourceURLs: ["*"]
  verbs: ["*"]
{{- else }}
- apiGroups: [platformbundle.io]
  resources: [platformbundles, platformfleets]
  verbs: [get, list, watch, patch]
- apiGroups: [platformbundle.io]
  resources: [platformbundles/status, platformbundles/finalizers, platformfleets/status, platformfleets/finalizers]
  verbs: [patch, update]
- apiGroups: [platformbundle.io]
  resources: [platformfleetmembers]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
# All bundles share these three watches. A hub is known by the UID of its namespace kube-system.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: [list, watch]
{{- if not .Values.rbac.impersonateNamespaces }}
# A source's cloud identity takes the ServiceAccount's annotations and a token of it.
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [impersonate, get]
- apiGroups: [""]
  resources: [serviceaccounts/token]
  verbs: [create]
{{- end }}
{{- if .Values.metrics.enabled }}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "platformbundle.name" . }}
  labels:
    {{- include "platformbundle.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "platformbundle.name" . }}
subjects:
{{ include "platformbundle.account" . }}
