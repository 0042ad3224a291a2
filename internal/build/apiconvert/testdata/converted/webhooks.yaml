---
# webhooks[0].sideEffects is NoneOnDryRun in place of Unknown, so dry runs call the webhook where they were refused
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: defaults
webhooks:
- admissionReviewVersions:
  - v1beta1
  clientConfig:
    service:
      name: hooks
      namespace: default
      path: /inject
  failurePolicy: Ignore
  matchPolicy: Exact
  name: inject.example.com
  rules:
  - apiGroups:
    - example.com
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - guarded
  sideEffects: NoneOnDryRun
  timeoutSeconds: 30
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: explicit
webhooks:
- admissionReviewVersions:
  - v1
  - v1beta1
  clientConfig:
    url: https://127.0.0.1:9443/check
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: check.example.com
  objectSelector:
    matchLabels:
      guarded: "true"
  rules:
  - apiGroups:
    - extensions
    - apps
    apiVersions:
    - '*'
    operations:
    - UPDATE
    resources:
    - deployments
  sideEffects: None
  timeoutSeconds: 3
---
# webhooks[0].sideEffects is NoneOnDryRun in place of Some, so dry runs call the webhook where they were refused
# webhooks[1].name is check-3.example.com, as an earlier webhook is named check.example.com
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: duplicates
webhooks:
- admissionReviewVersions:
  - v1beta1
  clientConfig:
    url: https://127.0.0.1:9443/a
  failurePolicy: Ignore
  matchPolicy: Exact
  name: check.example.com
  sideEffects: NoneOnDryRun
  timeoutSeconds: 30
- admissionReviewVersions:
  - v1beta1
  clientConfig:
    url: https://127.0.0.1:9443/b
  failurePolicy: Ignore
  matchPolicy: Exact
  name: check-3.example.com
  sideEffects: NoneOnDryRun
  timeoutSeconds: 30
- admissionReviewVersions:
  - v1beta1
  clientConfig:
    url: https://127.0.0.1:9443/c
  failurePolicy: Ignore
  matchPolicy: Exact
  name: check-2.example.com
  sideEffects: None
  timeoutSeconds: 30
