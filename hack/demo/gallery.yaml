# What UI=1 adds for the web view to show. Each is then brought into the state that its comment names.
# Ready
metadata: {name: admission}
spec:
  certificates:
  - {name: webhook, namespace: admission, secretName: webhook-tls, service: webhook}
  phases:
  - name: webhook
    components:
    - name: webhook
      namespace: admission
      source: {helm: {repo: "https://charts.demo.invalid", chart: signpost, version: 1.0.0}}
---
# Drifted
metadata: {name: team-limits}
spec:
  driftPolicy: Report
  phases:
  - name: limits
    components:
    - name: limits
      namespace: teams
      source:
        inline: '{apiVersion: v1, kind: ConfigMap, metadata: {name: limits}, data: {pods: "50"}}'
---
# Awaiting approval
metadata: {name: ingress}
spec:
  certificates:
  - {name: gateway, namespace: ingress, secretName: gateway-tls, service: gateway}
  phases:
  - name: gateways
    components:
    - name: gateway
      namespace: ingress
      source: {helm: {repo: "https://charts.demo.invalid", chart: signpost, version: 1.0.0}}
---
# Stalled, on an image that does not exist
metadata: {name: monitoring}
spec:
  phases:
  - name: storage
    components:
    - name: metrics-store
      namespace: monitoring
      source: {helm: {repo: "https://charts.demo.invalid", chart: signpost, version: 1.0.0}}
  - name: collectors
    timeout: 10s
    components:
    - name: scraper
      namespace: monitoring
      source: {helm: {repo: "https://charts.demo.invalid", chart: signpost, version: 1.0.0}}
    - name: alerts
      namespace: monitoring
      source: {helm: {repo: "https://charts.demo.invalid", chart: signpost, version: 1.0.0}}
  - name: dashboards
    components:
    - name: dashboards
      namespace: monitoring
      source: {helm: {repo: "https://charts.demo.invalid", chart: signpost, version: 1.0.0}}
