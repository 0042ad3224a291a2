---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: every-metric
  namespace: default
spec:
  maxReplicas: 9
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 80
        type: Utilization
    type: Resource
  - resource:
      name: memory
      target:
        averageValue: 200Mi
        type: AverageValue
    type: Resource
  - containerResource:
      container: app
      name: cpu
      target:
        averageUtilization: 60
        type: Utilization
    type: ContainerResource
  - pods:
      metric:
        name: packets
        selector:
          matchLabels:
            port: http
      target:
        averageValue: 1k
        type: AverageValue
    type: Pods
  - object:
      describedObject:
        apiVersion: v1
        kind: Service
        name: web
      metric:
        name: requests
      target:
        type: Value
        value: 10k
    type: Object
  - object:
      describedObject:
        apiVersion: v1
        kind: Service
        name: web
      metric:
        name: sessions
        selector:
          matchLabels:
            state: open
      target:
        averageValue: "20"
        type: AverageValue
        value: "1"
    type: Object
  - external:
      metric:
        name: queue
        selector:
          matchLabels:
            queue: jobs
      target:
        type: Value
        value: "30"
    type: External
  - external:
      metric:
        name: lag
      target:
        averageValue: "5"
        type: AverageValue
    type: External
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  annotations:
    team: shop
  name: behavior
  namespace: default
spec:
  behavior:
    scaleDown:
      policies:
      - periodSeconds: 15
        type: Percent
        value: 10
      selectPolicy: Disabled
    scaleUp:
      policies:
      - periodSeconds: 60
        type: Pods
        value: 2
      selectPolicy: Min
      stabilizationWindowSeconds: 30
  maxReplicas: 4
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 50
        type: Utilization
    type: Resource
  minReplicas: 2
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
---
# spec.metrics[0].object now asks the metrics adapter for the Ingress in networking.k8s.io/v1
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: moved-targets
  namespace: default
spec:
  maxReplicas: 3
  metrics:
  - object:
      describedObject:
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        name: shop
      metric:
        name: requests
      target:
        type: Value
        value: 2k
    type: Object
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
