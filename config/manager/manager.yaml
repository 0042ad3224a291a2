# Generated from charts/platformbundle-operator by `make generate`. Do not edit.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: platformbundle-operator
  namespace: "platformbundle-system"
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: platformbundle-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: platformbundle-operator
  namespace: "platformbundle-system"
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
spec:
  replicas: 2
  revisionHistoryLimit: 3
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: platformbundle-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
        app.kubernetes.io/instance: platformbundle-operator
        app.kubernetes.io/name: platformbundle-operator
        app.kubernetes.io/version: dev
        istio.io/dataplane-mode: none
        kuma.io/sidecar-injection: disabled
        sidecar.istio.io/inject: "false"
      annotations:
        consul.hashicorp.com/connect-inject: "false"
        kubectl.kubernetes.io/default-container: manager
        linkerd.io/inject: disabled
    spec:
      serviceAccountName: platformbundle-operator
      terminationGracePeriodSeconds: 40
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: platformbundle-operator
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: manager
        image: "platformbundle-operator:dev"
        imagePullPolicy: IfNotPresent
        args:
        - --namespace=$(POD_NAMESPACE)
        - --leader-elect
        - --health-probe-bind-address=:8081
        - --zap-log-level=info
        - --zap-encoder=json
        - --metrics-bind-address=:8443
        - --protect-state
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: PLATFORMBUNDLE_IMAGE
          value: "platformbundle-operator:dev"
        - name: PLATFORMBUNDLE_MEMORY_LIMIT
          valueFrom:
            resourceFieldRef:
              resource: limits.memory
              divisor: "1"
        - name: GOMEMLIMIT
          value: "682MiB"
        - name: NO_PROXY
          value: "$(KUBERNETES_SERVICE_HOST),.svc,.cluster.local"
        ports:
        - name: probes
          containerPort: 8081
        - name: metrics
          containerPort: 8443
        startupProbe:
          httpGet: {path: /healthz, port: probes}
          periodSeconds: 1
          timeoutSeconds: 5
          failureThreshold: 120
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          periodSeconds: 20
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          periodSeconds: 5
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          limits:
            memory: 2Gi
          requests:
            cpu: 100m
            memory: 256Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
---
apiVersion: v1
kind: Service
metadata:
  name: platformbundle-operator-metrics
  namespace: "platformbundle-system"
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: platformbundle-operator
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
    appProtocol: https
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: platformbundle-operator-metrics-reader
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
