apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: labelled, namespace: default}
spec:
  minAvailable: 50%
  selector:
    matchLabels: {app: web}
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: expression, namespace: default}
spec:
  maxUnavailable: 1
  selector:
    matchExpressions: [{key: app, operator: Exists}]
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: empty, namespace: default}
spec: {minAvailable: 1, selector: {}}
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: empty-template-value, namespace: default}
spec:
  minAvailable: 1
  selector: {matchLabels: null}
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: absent, namespace: default}
spec: {minAvailable: 1}
