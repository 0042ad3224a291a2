apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/platformbundle.io_platformbundles.yaml
- bases/platformbundle.io_platformfleets.yaml
- bases/platformbundle.io_platformfleetmembers.yaml
