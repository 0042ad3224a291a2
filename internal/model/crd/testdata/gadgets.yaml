apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gadgets.example.com
spec:
  group: example.com
  scope: Cluster
  names: {plural: gadgets, singular: gadget, kind: Gadget}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status:
            type: object
            required: [phase]
            properties:
              phase: {type: string}
          spec:
            type: object
            required: [mode]
            x-kubernetes-validations:
            - {rule: "!has(self.low) || self.low <= self.high", message: low may not exceed high}
            properties:
              mode: {type: string, enum: [Fast, Safe], default: Safe}
              low: {type: integer, minimum: 0}
              high: {type: integer}
              since: {type: string, format: date-time}
              code: {type: string, pattern: "^[0-9]+$", maxLength: 8}
              port: {x-kubernetes-int-or-string: true}
              note: {type: string, nullable: true}
              fixed:
                type: string
                x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]
              token:
                type: string
                x-kubernetes-validations: [{rule: "self.startsWith('t-')", messageExpression: "'bad token ' + self"}]
                maxLength: 20
              tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, protocol]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    protocol: {type: string, default: TCP}
              source:
                type: object
                oneOf: [{required: [git]}, {required: [http]}]
                properties:
                  git: {type: string}
                  http: {type: string}
              limits: {type: object, additionalProperties: {type: integer}}
              blank: {type: object}
              free:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  inner: {type: object, properties: {known: {type: string}}}
              template:
                type: object
                x-kubernetes-embedded-resource: true
                properties:
                  data: {type: object, additionalProperties: {type: string}}
