---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: platformfleetmembers.platformbundle.io
spec:
  group: platformbundle.io
  names:
    kind: PlatformFleetMember
    listKind: PlatformFleetMemberList
    plural: platformfleetmembers
    shortNames:
    - pfm
    singular: platformfleetmember
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.stage
      name: Stage
      type: string
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.revision
      name: Revision
      type: integer
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    - jsonPath: .status.operatorVersion
      name: Operator
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PlatformFleetMember is what the hub knows of one cluster of one fleet. The hub writes it, and only when it changes.
          It is named FLEET.CLUSTER, and has the label platformbundle.io/fleet.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec names the fleet and the cluster.
            properties:
              cluster:
                description: Cluster is the cluster's name in the inventory.
                type: string
              fleet:
                description: Fleet is the fleet's name.
                type: string
            required:
            - cluster
            - fleet
            type: object
          status:
            description: Status is what the member runs, and how it is doing.
            properties:
              applied:
                description: Applied is what the hub needs to notice an edit, and
                  to put it back.
                properties:
                  bundleUID:
                    description: BundleUID is the bundle's UID.
                    type: string
                  content:
                    description: Content identifies the bundle, copies and operator
                      that followed from both.
                    type: string
                  copies:
                    description: Copies lists, as kind/namespace/name, the copies
                      that are in the member.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  digest:
                    description: Digest is the revision's digest.
                    type: string
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels are those that the cluster had then.
                    type: object
                  specDigest:
                    description: SpecDigest identifies the bundle's spec as the member
                      stored it.
                    type: string
                type: object
              bundleReadyAt:
                description: |-
                  BundleReadyAt is the lastTransitionTime of the bundle's Ready condition, by the member's clock. While it stays
                  the same, readiness is unbroken.
                format: date-time
                type: string
              clusterID:
                description: ClusterID is the UID of the cluster's kube-system namespace.
                type: string
              failing:
                description: Failing is set on an unreachable or suspended member
                  that had failed before. It still counts as failed.
                type: boolean
              message:
                description: Message describes the cause.
                maxLength: 1024
                type: string
              operatorVersion:
                description: OperatorVersion is the version of the operator in the
                  member.
                type: string
              pendingRevision:
                description: PendingRevision is the one that it is being given.
                format: int64
                type: integer
              reason:
                description: Reason is why it is not ready.
                type: string
              revision:
                description: Revision is the fleet's revision that the member has.
                format: int64
                type: integer
              since:
                description: Since is when the member got this state. For one that
                  is unreachable, that is the last contact.
                format: date-time
                type: string
              stage:
                description: Stage is the stage that the member is in.
                type: string
              state:
                description: State is how the member is doing at its revision.
                enum:
                - Pending
                - Progressing
                - Ready
                - Failed
                - Unreachable
                - Suspended
                - Removing
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
