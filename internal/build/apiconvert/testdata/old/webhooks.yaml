apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingWebhookConfiguration
metadata: {name: defaults}
webhooks:
- name: inject.example.com
  clientConfig:
    service: {namespace: default, name: hooks, path: /inject}
  rules:
  - {operations: [CREATE], apiGroups: [example.com], apiVersions: [v1], resources: [guarded]}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: ValidatingWebhookConfiguration
metadata: {name: explicit}
webhooks:
- name: check.example.com
  clientConfig: {url: "https://127.0.0.1:9443/check"}
  failurePolicy: Fail
  matchPolicy: Equivalent
  timeoutSeconds: 3
  sideEffects: None
  admissionReviewVersions: [v1, v1beta1]
  objectSelector:
    matchLabels: {guarded: "true"}
  rules:
  - {operations: [UPDATE], apiGroups: [extensions, apps], apiVersions: ["*"], resources: [deployments]}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: ValidatingWebhookConfiguration
metadata: {name: duplicates}
webhooks:
- name: check.example.com
  clientConfig: {url: "https://127.0.0.1:9443/a"}
  sideEffects: Some
- name: check.example.com
  clientConfig: {url: "https://127.0.0.1:9443/b"}
  sideEffects: NoneOnDryRun
  admissionReviewVersions: []
- name: check-2.example.com
  clientConfig: {url: "https://127.0.0.1:9443/c"}
  sideEffects: None
  failurePolicy: null
