# yaml-language-server: $schema=../schema/platformfleet-v1alpha1.json
# What `make demo-fleet` rolls out: an imaginary add-on, to a canary first and then to production.
apiVersion: platformbundle.io/v1alpha1
kind: PlatformFleet
metadata:
  name: signpost
spec:
  # The clusters that `kubectl bundle join` has listed.
  clusters: {namespace: fleet}
  bundle:
    phases:
    - name: controller
      components:
      - name: signpost
        namespace: signpost-system
        source:
          # The demo packages hack/demo/chart, serves it on loopback, and puts that address in place of this one.
          helm: {repo: "https://charts.demo.invalid", chart: signpost, version: 1.0.0}
        values:
          replicas: 2
  overrides:
  - selector: {matchLabels: {ring: canary}}
    values:
      signpost: {logLevel: debug}
  stages:
  - {name: canary, selector: {matchLabels: {ring: canary}}, soak: 3s}
  - {name: production, maxConcurrent: 1}
