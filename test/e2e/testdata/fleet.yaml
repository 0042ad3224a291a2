apiVersion: platformbundle.io/v1alpha1
kind: PlatformFleet
metadata:
  name: greeting
spec:
  clusters: {namespace: fleet}
  operator:
    values: {replicaCount: 1, image: {pullPolicy: Never}}
  bundle:
    phases:
    - name: main
      components:
      - name: greeting
        namespace: default
        substitute: true
        source:
          inline: |
            apiVersion: v1
            kind: ConfigMap
            metadata: {name: greeting}
            data: {cluster: "${cluster.name}"}
