apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata: {name: every-metric, namespace: default}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 9
  metrics:
  - type: Resource
    resource: {name: cpu, targetAverageUtilization: 80}
  - type: Resource
    resource: {name: memory, targetAverageValue: 200Mi}
  - type: ContainerResource
    containerResource: {name: cpu, container: app, targetAverageUtilization: 60}
  - type: Pods
    pods: {metricName: packets, targetAverageValue: 1k, selector: {matchLabels: {port: http}}}
  - type: Object
    object:
      target: {apiVersion: v1, kind: Service, name: web}
      metricName: requests
      targetValue: 10k
  - type: Object
    object:
      target: {apiVersion: v1, kind: Service, name: web}
      metricName: sessions
      selector: {matchLabels: {state: open}}
      targetValue: "1"
      averageValue: "20"
  - type: External
    external: {metricName: queue, metricSelector: {matchLabels: {queue: jobs}}, targetValue: "30"}
  - type: External
    external: {metricName: lag, targetAverageValue: "5"}
---
apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata:
  name: behavior
  namespace: default
  annotations:
    team: shop
    autoscaling.alpha.kubernetes.io/behavior: >-
      {"ScaleUp": {"StabilizationWindowSeconds": 30, "SelectPolicy": "Min",
      "Policies": [{"Type": "Pods", "Value": 2, "PeriodSeconds": 60}]},
      "ScaleDown": {"StabilizationWindowSeconds": null, "SelectPolicy": "Disabled",
      "Policies": [{"Type": "Percent", "Value": 10, "PeriodSeconds": 15}]}}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 4
  metrics:
  - type: Resource
    resource: {name: cpu, targetAverageUtilization: 50}
---
apiVersion: autoscaling/v2beta2
kind: HorizontalPodAutoscaler
metadata: {name: moved-targets, namespace: default}
spec:
  scaleTargetRef: {apiVersion: extensions/v1beta1, kind: Deployment, name: web}
  maxReplicas: 3
  metrics:
  - type: Object
    object:
      describedObject: {apiVersion: extensions/v1beta1, kind: Ingress, name: shop}
      metric: {name: requests}
      target: {type: Value, value: 2k}
