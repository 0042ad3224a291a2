---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.metrics.example.com
spec:
  group: metrics.example.com
  groupPriorityMinimum: 100
  insecureSkipTLSVerify: true
  service:
    name: metrics
    namespace: default
  version: v1
  versionPriority: 10
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly
  namespace: default
spec:
  jobTemplate:
    spec:
      template:
        spec:
          containers:
          - image: example.com/app:1
            name: app
          restartPolicy: Never
  schedule: 0 3 * * *
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: urgent
value: 1000
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: fast
parameters:
  tier: ssd
provisioner: disks.example.com
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: disks.example.com
spec:
  podInfoOnMount: true
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  name: node-a
spec:
  drivers:
  - name: disks.example.com
    nodeID: a
    topologyKeys:
    - zone
---
apiVersion: storage.k8s.io/v1
capacity: 10Gi
kind: CSIStorageCapacity
metadata:
  name: fast
  namespace: default
storageClassName: fast
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata:
  name: disk-a
spec:
  attacher: disks.example.com
  nodeName: node-a
  source:
    persistentVolumeName: disk
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web
  namespace: default
spec:
  ingress:
  - from:
    - ipBlock:
        cidr: 192.0.2.0/24
    ports:
    - port: 80
      protocol: TCP
  podSelector:
    matchLabels:
      app: web
---
apiVersion: node.k8s.io/v1
handler: sandbox
kind: RuntimeClass
metadata:
  name: sandbox
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: leader
  namespace: default
spec:
  leaseDurationSeconds: 15
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: named
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - guarded
  validations:
  - expression: has(object.metadata.name)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: named
spec:
  policyName: named
  validationActions:
  - Warn
