apiVersion: apiregistration.k8s.io/v1beta1
kind: APIService
metadata: {name: v1.metrics.example.com}
spec:
  group: metrics.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 10
  insecureSkipTLSVerify: true
  service: {namespace: default, name: metrics}
---
apiVersion: batch/v1beta1
kind: CronJob
metadata: {name: nightly, namespace: default}
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: scheduling.k8s.io/v1beta1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: storage.k8s.io/v1beta1
kind: StorageClass
metadata: {name: fast}
provisioner: disks.example.com
parameters: {tier: ssd}
---
apiVersion: storage.k8s.io/v1beta1
kind: CSIDriver
metadata: {name: disks.example.com}
spec: {podInfoOnMount: true}
---
apiVersion: storage.k8s.io/v1beta1
kind: CSINode
metadata: {name: node-a}
spec:
  drivers: [{name: disks.example.com, nodeID: a, topologyKeys: [zone]}]
---
apiVersion: storage.k8s.io/v1beta1
kind: CSIStorageCapacity
metadata: {name: fast, namespace: default}
storageClassName: fast
capacity: 10Gi
---
apiVersion: storage.k8s.io/v1beta1
kind: VolumeAttachment
metadata: {name: disk-a}
spec: {attacher: disks.example.com, nodeName: node-a, source: {persistentVolumeName: disk}}
---
apiVersion: extensions/v1beta1
kind: NetworkPolicy
metadata: {name: web, namespace: default}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress:
  - from: [{ipBlock: {cidr: 192.0.2.0/24}}]
    ports: [{port: 80, protocol: TCP}]
---
apiVersion: node.k8s.io/v1beta1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
---
apiVersion: coordination.k8s.io/v1beta1
kind: Lease
metadata: {name: leader, namespace: default}
spec: {leaseDurationSeconds: 15}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: ValidatingAdmissionPolicy
metadata: {name: named}
spec:
  matchConstraints:
    resourceRules: [{operations: [CREATE], apiGroups: [example.com], apiVersions: [v1], resources: [guarded]}]
  validations: [{expression: has(object.metadata.name)}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: named}
spec: {policyName: named, validationActions: [Warn]}
