image:
  # The operator's image, without a tag.
  repository: platformbundle-operator
  # The default is the chart's appVersion.
  tag: ""
  # Pins the image, as sha256:…, whatever the tag.
  digest: ""
  pullPolicy: IfNotPresent

# Secrets in the release's namespace for pulling the image, as [{name: …}].
imagePullSecrets: []

# One replica leads and the others stand by.
replicaCount: 2

podDisruptionBudget:
  # Lets a drain take one replica at a time. A single replica gets no budget.
  enabled: true

crds:
  # Installs and upgrades the CRDs of bundles and fleets. They stay when the release is uninstalled.
  install: true

rbac:
  # Gives the operator every right, so that bundles need no serviceAccountRef. If false, it has only what it needs to
  # keep its state and to impersonate, and requireServiceAccount is implied.
  clusterAdmin: true
  # With clusterAdmin false, the namespaces whose ServiceAccounts the operator may impersonate. They must exist. None means all.
  impersonateNamespaces: []

# Names the cluster in notifications. The default is the UID of kube-system.
clusterName: ""

# Refuses bundles and fleets that have no serviceAccountRef.
requireServiceAccount: false

admissionPolicy:
  # Lets only those who may impersonate the ServiceAccount of a bundle or fleet write it. Without that, whoever may write one
  # has the rights of every ServiceAccount that the operator may impersonate.
  enabled: true

serviceAccount:
  # Annotations of the operator's ServiceAccount, such as those that give it a cloud identity.
  annotations: {}

sourceMirrors:
  # Mirrors to fetch from in place of the sources that bundles name. They are kept in a Secret. Each has from and to,
  # and may have username, password, bearerToken, ca, cert, key, identity, knownHosts and plainHTTP. For a registry,
  # identity is AWS, GCP or Azure.
  mirrors: []
  # Or a Secret of your own in the release's namespace, whose key mirrors.yaml holds "mirrors: […]".
  existingSecret: ""

# Commands that give a hub credentials for the clusters that ClusterProfiles list. Each has name and execConfig, as in
# cluster-inventory-api's provider file. Mount the commands with extraVolumes.
clusterProfileProviders: []

proxy:
  # Proxies for sources and fleet members. If a URL holds a password, set HTTP_PROXY or HTTPS_PROXY from a Secret in
  # extraEnv.
  httpProxy: ""
  httpsProxy: ""
  # Hosts, domains and ranges to reach directly. The API server and the cluster's Services always are.
  noProxy: []

extraCA:
  # Certificates to trust for sources and proxies, besides the public roots.
  pem: ""
  # A ConfigMap in the release's namespace whose keys hold more of them.
  existingConfigMap: ""

log:
  # One of debug, info and error.
  level: info
  # One of json and console.
  format: json

metrics:
  # Serves Prometheus metrics over TLS, to those who may get the URL /metrics.
  enabled: true
  port: 8443
  # A kubernetes.io/tls Secret in the release's namespace to serve with. The default is a self-signed certificate.
  tlsSecret: ""
  # ServiceAccounts that may read the metrics, as [{namespace: …, name: …}].
  readers: []
  serviceMonitor:
    # Needs the Prometheus Operator's CRDs.
    enabled: false
    # The labels that your Prometheus selects.
    labels: {}
    interval: 30s
    # Set insecureSkipVerify to false, and add ca and serverName, once tlsSecret is set.
    tlsConfig:
      insecureSkipVerify: true
  prometheusRule:
    # Installs the alert rules. Needs the Prometheus Operator's CRDs.
    enabled: false
    # The labels that your Prometheus selects.
    labels: {}
  dashboard:
    # Installs the Grafana dashboard as a ConfigMap.
    enabled: false
    # The labels that Grafana's sidecar selects.
    labels:
      grafana_dashboard: "1"

# The port of /healthz and /readyz.
healthPort: 8081

# The memory limit covers the manager and its render workers, which are child processes of up to 1 GiB.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 2Gi

# The manager's GOMEMLIMIT, such as 800MiB. The default is a third of the memory limit.
goMemLimit: ""

# Lets Istio, Linkerd, Kuma or Consul give the pods a sidecar. It is off because the operator installs the mesh, and
# must be able to start without it.
sidecarInjection: false

# The defaults meet the restricted Pod Security Standard. On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# Labels of every object of the release, and of the pods.
commonLabels: {}
podLabels: {}
podAnnotations: {}

priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
# The default spreads the replicas over nodes where that is possible.
topologySpreadConstraints: []
# Lets the operator start before the cluster has a pod network. It needs a privileged namespace, and a node for each replica.
hostNetwork: false

# Further flags and environment of the manager, and further volumes.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
