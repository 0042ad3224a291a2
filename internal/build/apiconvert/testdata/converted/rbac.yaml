---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reader
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
- nonResourceURLs:
  - /metrics
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: reader
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: readers
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reader
  namespace: default
rules:
- apiGroups:
  - ""
  resourceNames:
  - settings
  resources:
  - configmaps
  verbs:
  - get
---
# roleRef.namespace is dropped, as it never had an effect
# subjects[0].apiVersion is dropped, as it never had an effect
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leftovers
  namespace: default
roleRef:
  kind: Role
  name: reader
subjects:
- kind: ServiceAccount
  name: web
  namespace: default
