---
# spec.validation.required is dropped, as it never had an effect
# the schema at .metadata no longer checks required
# the schema at .metadata no longer checks labels
# the schema at .spec drops "colour", which is no keyword and never had an effect
# the schema at .spec.flag no longer checks type
# the schema at .spec.textOrList no longer checks anyOf
# the schema at .spec.word no longer checks pattern
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: looses.example.com
spec:
  group: example.com
  names:
    kind: Loose
    plural: looses
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        anyOf:
        - required:
          - spec
        - properties:
            kind:
              enum:
              - Loose
        properties:
          apiVersion:
            description: The version.
            type: string
          kind:
            type: string
          metadata:
            properties:
              name:
                maxLength: 20
                type: string
            type: object
          spec:
            nullable: true
            properties:
              anything:
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
              byName:
                additionalProperties:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: object
              flag:
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
              list:
                items:
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              objects:
                items:
                  properties:
                    name:
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              open:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              port:
                nullable: true
                x-kubernetes-int-or-string: true
              source:
                oneOf:
                - properties:
                    url:
                      minLength: 1
                  required:
                  - url
                - properties:
                    path:
                      pattern: ^/
                  required:
                  - path
                properties:
                  path:
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  url:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              textOrList:
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
              untyped:
                nullable: true
                properties:
                  size:
                    type: integer
                x-kubernetes-preserve-unknown-fields: true
              word:
                type: string
            x-kubernetes-preserve-unknown-fields: true
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
# the schema at .closed no longer checks additionalProperties
# the schema at .linked no longer checks $ref
# the schema at .pair no longer checks items
# the schema at .pair no longer checks uniqueItems
# the schema at .peers drops x-kubernetes-list-type, so the list is applied as a whole and may hold duplicates
# the schema at .ports drops x-kubernetes-list-type, so the list is applied as a whole and may hold duplicates
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ancients.example.com
spec:
  group: example.com
  names:
    kind: Ancient
    plural: ancients
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          closed:
            properties:
              name:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          keyed:
            items:
              properties:
                name:
                  type: string
              required:
              - name
              type: object
              x-kubernetes-preserve-unknown-fields: true
            type: array
            x-kubernetes-list-map-keys:
            - name
            x-kubernetes-list-type: map
          linked:
            nullable: true
            x-kubernetes-preserve-unknown-fields: true
          pair:
            items:
              x-kubernetes-preserve-unknown-fields: true
            type: array
          peers:
            items:
              type: object
              x-kubernetes-preserve-unknown-fields: true
            type: array
          ports:
            items:
              properties:
                port:
                  type: integer
                protocol:
                  type: string
              required:
              - port
              type: object
              x-kubernetes-preserve-unknown-fields: true
            type: array
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
