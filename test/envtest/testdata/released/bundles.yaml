apiVersion: platformbundle.io/v1alpha1
kind: PlatformBundle
metadata: {name: installed}
spec:
  phases:
  - name: main
    components:
    - name: app
      namespace: installed
      source: {helm: {repo: "https://charts.invalid", chart: app, version: 1.0.0}}
      values: {mode: first, limit: 10000000}
---
apiVersion: platformbundle.io/v1alpha1
kind: PlatformBundle
metadata: {name: upgraded}
spec:
  phases:
  - name: main
    components:
    - name: app
      namespace: upgraded
      source: {helm: {repo: "https://charts.invalid", chart: app, version: 1.0.0}}
      values: {mode: first, limit: 10000000}
---
apiVersion: platformbundle.io/v1alpha1
kind: PlatformBundle
metadata: {name: gauges}
spec:
  phases:
  - name: main
    components:
    - name: gauges
      namespace: gauges
      source: {helm: {repo: "https://charts.invalid", chart: gauges, version: 1.0.0}}
      values: {mode: first}
---
apiVersion: platformbundle.io/v1alpha1
kind: PlatformBundle
metadata: {name: edge}
spec:
  # A century, so that the recorded certificates are never due for renewal.
  authority: {duration: 876000h}
  certificates: [{name: declared, namespace: edge, secretName: declared-tls, service: declared, duration: 876000h}]
  phases:
  - name: main
    components:
    - name: edge
      namespace: edge
      issueCertificates: true
      source: {helm: {repo: "https://charts.invalid", chart: edge, version: 1.0.0}}
      values: {mode: first}
