apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: looses.example.com}
spec:
  group: example.com
  version: v1
  names: {plural: looses, kind: Loose}
  validation:
    required: [spec]
    openAPIV3Schema:
      $schema: http://json-schema.org/draft-04/schema#
      additionalProperties: true
      anyOf:
      - required: [spec]
      - properties: {kind: {enum: [Loose]}}
      properties:
        apiVersion: {description: The version.}
        metadata:
          description: The usual.
          required: [labels]
          properties:
            name: {maxLength: 20}
            labels: {type: object}
        spec:
          description: null
          colour: {type: string}
          properties:
            anything: null
            untyped:
              properties: {size: {type: integer}}
            list: {type: array}
            objects:
              type: array
              items: {type: object, properties: {name: {type: string}}}
            open: {type: object, additionalProperties: true}
            byName:
              type: object
              additionalProperties: {type: object}
            port:
              oneOf: [{type: string}, {type: integer}]
            textOrList:
              anyOf: [{type: string}, {type: array}]
            source:
              type: object
              properties: {url: {type: string}}
              oneOf:
              - {type: object, description: Remote., required: [url], properties: {url: {type: string, minLength: 1}}}
              - {required: [path], properties: {path: {pattern: ^/}}}
            flag: {type: bool}
            word: {type: string, pattern: "^(?!x)"}
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: ancients.example.com}
spec:
  group: example.com
  version: v1
  names: {plural: ancients, kind: Ancient}
  validation:
    openAPIV3Schema:
      type: object
      properties:
        ports:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [port, protocol]
          items:
            type: object
            required: [port]
            properties: {port: {type: integer}, protocol: {type: string}}
        keyed:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [name]
          items: {type: object, required: [name], properties: {name: {type: string}}}
        peers: {type: array, x-kubernetes-list-type: set, items: {type: object}}
        pair: {type: array, uniqueItems: true, items: [{type: string}, {type: integer}]}
        closed: {type: object, additionalProperties: false, properties: {name: {type: string}}}
        linked: {$ref: "#/definitions/link"}
