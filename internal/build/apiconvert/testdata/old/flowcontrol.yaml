apiVersion: flowcontrol.apiserver.k8s.io/v1beta1
kind: PriorityLevelConfiguration
metadata: {name: assured}
spec:
  type: Limited
  limited: {assuredConcurrencyShares: 7, limitResponse: {type: Reject}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1beta2
kind: PriorityLevelConfiguration
metadata: {name: zero-is-default}
spec:
  type: Limited
  limited: {assuredConcurrencyShares: 0, limitResponse: {type: Reject}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1beta3
kind: PriorityLevelConfiguration
metadata:
  name: zero-is-zero
  annotations: {flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares: ""}
spec:
  type: Limited
  limited: {limitResponse: {type: Reject}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1beta1
kind: FlowSchema
metadata: {name: v1beta1}
spec: {matchingPrecedence: 900, priorityLevelConfiguration: {name: assured}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1beta2
kind: FlowSchema
metadata: {name: v1beta2}
spec: {matchingPrecedence: 900, priorityLevelConfiguration: {name: assured}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1beta3
kind: FlowSchema
metadata: {name: v1beta3}
spec: {matchingPrecedence: 900, priorityLevelConfiguration: {name: assured}}
