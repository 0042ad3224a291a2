# Every value of the chart, with a setting that is not its default. The tests try each by itself.
image: {repository: example.com/operator, tag: v9, pullPolicy: Never,
  digest: "sha256:0000000000000000000000000000000000000000000000000000000000000000"}
imagePullSecrets: [{name: login}]
replicaCount: 3
podDisruptionBudget: {enabled: false}
crds: {install: false}
rbac: {clusterAdmin: false, impersonateNamespaces: [platform]}
requireServiceAccount: true
clusterName: eu-1
admissionPolicy: {enabled: false}
serviceAccount: {annotations: {example.com/role: installer}}
sourceMirrors:
  mirrors: [{from: "https://example.com", to: "https://mirror.example.com", username: user, password: hunter2}]
  existingSecret: mirrors
proxy: {httpProxy: "http://proxy.example.com", httpsProxy: "http://proxy.example.com", noProxy: [.example.org]}
extraCA: {pem: "-----BEGIN CERTIFICATE-----\nAA==\n-----END CERTIFICATE-----\n", existingConfigMap: roots}
log: {level: debug, format: console}
metrics:
  enabled: false
  port: 9443
  tlsSecret: metrics-tls
  readers: [{namespace: monitoring, name: prometheus}]
  serviceMonitor: {enabled: true, labels: {release: monitoring}, interval: 1m, tlsConfig: {insecureSkipVerify: false}}
  prometheusRule: {enabled: true, labels: {release: monitoring}}
  dashboard: {enabled: true, labels: {folder: platform}}
healthPort: 9081
resources: {limits: {memory: 3Gi}}
goMemLimit: 700MiB
sidecarInjection: true
podSecurityContext: {runAsUser: null}
securityContext: {readOnlyRootFilesystem: false}
commonLabels: {team: platform}
podLabels: {tier: system}
podAnnotations: {restarted: 2}
priorityClassName: system-cluster-critical
nodeSelector: {pool: system}
tolerations: [{operator: Exists}]
affinity: {nodeAffinity: {}}
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
hostNetwork: true
extraArgs: [--allow-loopback-sources]
extraEnv: [{name: TZ, value: UTC}]
extraVolumes: [{name: scratch, emptyDir: {}}]
extraVolumeMounts: [{name: scratch, mountPath: /scratch}]
clusterProfileProviders:
- {name: cloud, execConfig: {apiVersion: client.authentication.k8s.io/v1, command: /plugins/login, args: [hunter2]}}
