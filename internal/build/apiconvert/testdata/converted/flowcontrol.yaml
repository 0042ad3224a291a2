---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: assured
spec:
  limited:
    limitResponse:
      type: Reject
    nominalConcurrencyShares: 7
  type: Limited
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: zero-is-default
spec:
  limited:
    limitResponse:
      type: Reject
  type: Limited
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  annotations: {}
  name: zero-is-zero
spec:
  limited:
    limitResponse:
      type: Reject
    nominalConcurrencyShares: 0
  type: Limited
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: v1beta1
spec:
  matchingPrecedence: 900
  priorityLevelConfiguration:
    name: assured
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: v1beta2
spec:
  matchingPrecedence: 900
  priorityLevelConfiguration:
    name: assured
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: v1beta3
spec:
  matchingPrecedence: 900
  priorityLevelConfiguration:
    name: assured
