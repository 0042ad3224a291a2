{{- if not .Values.rbac.clusterAdmin -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "platformbundle.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "platformbundle.labels" . | nindent 4 }}
rules:
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [platformbundle-operator]
  verbs: [get, update]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "platformbundle.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "platformbundle.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "platformbundle.name" . }}
subjects:
{{ include "platformbundle.account" . }}
---
# The Events of cluster-scoped objects go in the namespace default.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "platformbundle.name" . }}-events
  namespace: default
  labels:
    {{- include "platformbundle.labels" . | nindent 4 }}
rules:
- apiGroups: [""]
  resources: [events]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "platformbundle.name" . }}-events
  namespace: default
  labels:
    {{- include "platformbundle.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "platformbundle.name" . }}-events
subjects:
{{ include "platformbundle.account" . }}
{{- range .Values.rbac.impersonateNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "platformbundle.name" $ }}-impersonate
  namespace: {{ quote . }}
  labels:
    {{- include "platformbundle.labels" $ | nindent 4 }}
rules:
# A source's cloud identity takes the ServiceAccount's annotations and a token of it.
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [impersonate, get]
- apiGroups: [""]
  resources: [serviceaccounts/token]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "platformbundle.name" $ }}-impersonate
  namespace: {{ quote . }}
  labels:
    {{- include "platformbundle.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "platformbundle.name" $ }}-impersonate
subjects:
{{ include "platformbundle.account" $ }}
{{- end }}
{{- end }}
