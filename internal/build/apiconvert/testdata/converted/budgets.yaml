---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: labelled
  namespace: default
spec:
  minAvailable: 50%
  selector:
    matchLabels:
      app: web
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: expression
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchExpressions:
    - key: app
      operator: Exists
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: empty
  namespace: default
spec:
  minAvailable: 1
  selector:
    matchExpressions:
    - key: pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match
      operator: Exists
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: empty-template-value
  namespace: default
spec:
  minAvailable: 1
  selector:
    matchExpressions:
    - key: pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match
      operator: Exists
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: absent
  namespace: default
spec:
  minAvailable: 1
