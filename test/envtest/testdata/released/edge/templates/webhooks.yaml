{{- range list "declared" "requested" }}
---
apiVersion: v1
kind: Service
metadata: {name: {{ . }}}
spec: {selector: {app: edge}, ports: [{port: 9443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ . }}
  {{- if eq . "requested" }}
  annotations: {cert-manager.io/inject-ca-from: edge/requested}
  {{- end }}
webhooks:
- name: edge.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: edge, name: {{ . }}, port: 9443}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [limitranges]}]
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: self}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: requested}
spec: {secretName: requested-tls, dnsNames: [requested.edge.svc], duration: 876000h, issuerRef: {name: self}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: edge}
spec:
  selector: {matchLabels: {app: edge}}
  template:
    metadata: {labels: {app: edge}}
    spec:
      containers: [{name: main, image: "registry.example.com/edge:1"}]
