apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# These three can share a cluster. istio-ambient.yaml, istio-mesh-ca.yaml and platform.yaml install some of the same
# objects, so each is applied in their place. The chart repository of demo.yaml and fleet.yaml exists only while a
# demo runs.
resources:
- cert-manager.yaml
- gateway-api.yaml
- istio.yaml
