apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: bares.example.com}
spec:
  group: example.com
  version: v1
  names: {plural: bares, kind: Bare}
  validation: null
status: {storedVersions: null}
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: shareds.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {plural: shareds, kind: Shared, shortNames: [sh]}
  version: v2
  versions:
  - {name: v2, served: true, storage: true}
  - {name: v1, served: false, storage: false}
  subresources:
    status: {}
    scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
  additionalPrinterColumns:
  - {name: Size, type: integer, JSONPath: .spec.size}
  validation:
    openAPIV3Schema:
      type: object
      properties:
        spec:
          type: object
          required: [size]
          properties:
            size: {type: integer, minimum: 1}
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: pruneds.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: pruneds, kind: Pruned}
  preserveUnknownFields: false
  conversion:
    strategy: Webhook
    webhookClientConfig:
      service: {namespace: default, name: hooks, path: /convert}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{name: Mode, type: string, JSONPath: .mode}]
    schema:
      openAPIV3Schema:
        type: object
        properties:
          mode: {type: string, enum: [fast, safe]}
          limits: {type: object, nullable: true, example: {cpu: null}}
          port:
            x-kubernetes-int-or-string: true
            anyOf: [{type: integer}, {type: string}]
  - name: v2
    served: true
    storage: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          modes: {type: array, items: {type: string}, x-kubernetes-list-type: set}
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: claims.example.k8s.io}
spec:
  group: example.k8s.io
  version: v1alpha1
  names: {plural: claims, kind: Claim}
