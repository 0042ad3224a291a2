---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bares.example.com
spec:
  group: example.com
  names:
    kind: Bare
    plural: bares
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: shareds.example.com
spec:
  group: example.com
  names:
    kind: Shared
    plural: shareds
    shortNames:
    - sh
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.size
      name: Size
      type: integer
    name: v2
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              size:
                minimum: 1
                type: integer
            required:
            - size
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      scale:
        specReplicasPath: .spec.size
        statusReplicasPath: .status.size
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.size
      name: Size
      type: integer
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              size:
                minimum: 1
                type: integer
            required:
            - size
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
    subresources:
      scale:
        specReplicasPath: .spec.size
        statusReplicasPath: .status.size
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pruneds.example.com
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: hooks
          namespace: default
          path: /convert
      conversionReviewVersions:
      - v1beta1
  group: example.com
  names:
    kind: Pruned
    plural: pruneds
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .mode
      name: Mode
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          limits:
            example:
              cpu: null
            nullable: true
            type: object
          mode:
            enum:
            - fast
            - safe
            type: string
          port:
            anyOf:
            - type: integer
            - type: string
            x-kubernetes-int-or-string: true
        type: object
    served: true
    storage: true
  - name: v2
    schema:
      openAPIV3Schema:
        properties:
          modes:
            items:
              type: string
            type: array
            x-kubernetes-list-type: set
        type: object
    served: true
    storage: false
---
# the annotation api-approved.kubernetes.io is set to unapproved, as its group requires one
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: unapproved, converted from v1beta1
  name: claims.example.k8s.io
spec:
  group: example.k8s.io
  names:
    kind: Claim
    plural: claims
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
