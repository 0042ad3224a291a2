---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: platformbundles.platformbundle.io
spec:
  group: platformbundle.io
  names:
    kind: PlatformBundle
    listKind: PlatformBundleList
    plural: platformbundles
    shortNames:
    - pb
    singular: platformbundle
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.history[0].revision
      name: Revision
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: PlatformBundle installs a set of add-ons in phases and keeps
          them as they are declared.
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
            description: Spec is what to install.
            properties:
              acceptDataLoss:
                description: |-
                  AcceptDataLoss names CRDs whose next change may lose data of their objects. If the scope of one changes, it is
                  deleted with all its objects and created again. To accept a later loss, remove the name and add it again.
                items:
                  maxLength: 253
                  pattern: ^[a-z0-9][-a-z0-9]*\.[-.a-z0-9]+$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              approval:
                default: Automatic
                description: Approval says whether changed output is rolled out by
                  itself, or waits in status.plan.
                enum:
                - Automatic
                - Manual
                type: string
              authority:
                description: Authority is the CA that signs the certificates. By default
                  the operator makes one for the bundle.
                properties:
                  algorithm:
                    description: |-
                      Algorithm is that of the keys that the operator makes: ECDSA (P-256), the default, or RSA (2048 bits, and 3072
                      for a CA).
                    enum:
                    - ECDSA
                    - RSA
                    type: string
                  duration:
                    description: Duration is the life of each new root. It is rotated
                      after two thirds of it. The default is 87600h.
                    maxLength: 32
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of at least 5s, such as 87600h
                      rule: duration(self) >= duration('5s')
                  overlap:
                    description: Overlap is the least time that each stage of a rotation
                      lasts. The default is 48h.
                    maxLength: 32
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of at least 1s, such as 48h
                      rule: duration(self) >= duration('1s')
                  secretRef:
                    description: |-
                      SecretRef names your own CA: tls.crt with any chain, tls.key, and ca.crt if the root is not in the chain. Istio's
                      names for these keys work too.
                    properties:
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      namespace:
                        description: Namespace is the object's namespace.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'duration is the life of a root that the operator makes:
                    leave it out with secretRef'
                  rule: '!(has(self.secretRef) && has(self.duration))'
              certificates:
                description: Certificates are TLS Secrets that the operator issues
                  and renews.
                items:
                  description: Certificate is a TLS Secret that the bundle's authority
                    issues and renews.
                  properties:
                    ca:
                      description: |-
                        CA asks for an intermediate CA, in the layout that istiod reads from its cacerts Secret. The bundle's root then
                        rotates only on request.
                      type: boolean
                    dnsNames:
                      description: DNSNames are further names of the server. An IP
                        address may stand among them.
                      items:
                        maxLength: 253
                        pattern: ^((\*\.)?[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?(\.[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?)*|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*)$
                        type: string
                      maxItems: 32
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: set
                    duration:
                      description: |-
                        Duration is the certificate's life. It is renewed after two thirds of it. The default is 2160h, or 8760h for a
                        CA.
                      maxLength: 32
                      pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of at least 3s, such as 2160h
                        rule: duration(self) >= duration('3s')
                    injectInto:
                      description: |-
                        InjectInto names further objects that get the CA: those that call the server by URL, and those outside the
                        bundle.
                      items:
                        description: InjectionTarget selects objects that hold a caBundle.
                        properties:
                          group:
                            description: Group is the objects' API group. It follows
                              from the kind, so it may be left out.
                            enum:
                            - admissionregistration.k8s.io
                            - apiextensions.k8s.io
                            - apiregistration.k8s.io
                            type: string
                          kind:
                            description: Kind is the objects' kind.
                            enum:
                            - ValidatingWebhookConfiguration
                            - MutatingWebhookConfiguration
                            - CustomResourceDefinition
                            - APIService
                            type: string
                          labelSelector:
                            description: LabelSelector selects objects as kubectl's
                              --selector does.
                            maxLength: 1024
                            minLength: 1
                            type: string
                          name:
                            description: Name selects one object.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - kind
                        type: object
                        x-kubernetes-validations:
                        - message: set name or labelSelector
                          rule: has(self.name) || has(self.labelSelector)
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    keys:
                      additionalProperties:
                        description: SecretKey is one of the standard keys of a TLS
                          Secret.
                        enum:
                        - tls.crt
                        - tls.key
                        - ca.crt
                        type: string
                      description: 'Keys adds keys to the Secret, each a copy of tls.crt,
                        tls.key or ca.crt: {cert: tls.crt}.'
                      maxProperties: 16
                      type: object
                      x-kubernetes-validations:
                      - message: 'write the new key first, as in {cert: tls.crt}'
                        rule: '!(''tls.crt'' in self) && !(''tls.key'' in self) &&
                          !(''ca.crt'' in self)'
                    name:
                      description: Name identifies the certificate.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    namespace:
                      description: Namespace is that of the Secret and of the Service.
                        It is created if it is missing.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    secretName:
                      description: SecretName is the Secret to write. If a component
                        has a Secret of that name, its data is replaced.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      type: string
                    service:
                      description: |-
                        Service is the Service that presents the certificate. Its DNS names go into the certificate, and the CA goes into
                        every webhook, CRD conversion and APIService of the bundle that points at it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  - namespace
                  - secretName
                  type: object
                  x-kubernetes-validations:
                  - message: 'set service or dnsNames for a server''s certificate,
                      or else ca: true'
                    rule: (has(self.ca) && self.ca) != (has(self.service) || has(self.dnsNames))
                  - message: a ca certificate serves no webhook, so it takes no injectInto
                    rule: '!(has(self.ca) && self.ca && has(self.injectInto))'
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: two certificates may not share a Secret
                  rule: self.all(a, self.exists_one(b, a.__namespace__ == b.__namespace__
                    && a.secretName == b.secretName))
              deletionPolicy:
                default: Delete
                description: DeletionPolicy says what happens to the bundle's objects
                  when the bundle is deleted.
                enum:
                - Delete
                - Orphan
                - Purge
                type: string
              dependsOn:
                description: |-
                  DependsOn names bundles that must be Ready at their current generation before this one changes anything, and that
                  are not uninstalled while this one exists.
                items:
                  description: Dependency names another bundle.
                  properties:
                    name:
                      description: Name is the bundle's name.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              driftPolicy:
                default: Correct
                description: DriftPolicy says what is done about objects that others
                  change or delete.
                enum:
                - Correct
                - Report
                type: string
              fleetAuthority:
                description: |-
                  FleetAuthority is set by the hub of a fleet with spec.authority. The certificates are then signed by the
                  intermediate that the hub keeps in the namespace platformbundle-ca, and the hub rotates their root.
                type: boolean
              historyLimit:
                default: 10
                description: |-
                  HistoryLimit is how many revisions status.history holds. The renders of as many successes are stored, up to
                  five.
                format: int32
                maximum: 50
                minimum: 1
                type: integer
              importedReleases:
                description: |-
                  ImportedReleases lists, as namespace/name, the Helm releases that kubectl bundle import has put in this bundle. A
                  spec whose list lacks one of them is refused, so that one import cannot replace another. The field may be
                  removed.
                items:
                  maxLength: 128
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - message: 'the file was imported without releases that the bundle
                    has, which applying it would uninstall: run kubectl bundle import
                    again, which adds to the bundle, or, if that is meant, remove
                    this field'
                  rule: size(self) == 0 || sets.contains(self, oldSelf)
              interval:
                description: |-
                  Interval is how often version ranges, tags, branches and URLs without a sha256 are looked up again. The default
                  is 10m.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s, such as 10m
                  rule: duration(self) >= duration('1s')
              namespaces:
                description: Namespaces are created if they are missing, and given
                  labels and annotations.
                items:
                  description: Namespace is a namespace to create if it is missing,
                    and to give labels and annotations.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: Annotations are set on the namespace.
                      maxProperties: 64
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels are set on the namespace.
                      maxProperties: 64
                      type: object
                    name:
                      description: Name is the namespace's name.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              notify:
                description: Notify lists where to send a message when the bundle
                  fails, recovers or needs a person.
                items:
                  description: Receiver is somewhere to send notifications.
                  properties:
                    "on":
                      description: On lists what to send. The default is Failed, Stalled,
                        RolledBack, Recovered and AwaitingApproval.
                      items:
                        description: NotificationEvent is a kind of transition.
                        enum:
                        - Failed
                        - Stalled
                        - RolledBack
                        - Recovered
                        - AwaitingApproval
                        - Succeeded
                        - Drifted
                        - Degraded
                        type: string
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: set
                    secretRef:
                      description: SecretRef names a Secret with the key url, and
                        optionally signingKey, ca.crt, tls.crt and tls.key.
                      properties:
                        name:
                          description: Name is the object's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                        namespace:
                          description: Namespace is the object's namespace.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      - namespace
                      type: object
                    "true":
                      description: UnquotedOn is the same as on. kubectl reads that
                        key as true, unless it is in quotes.
                      items:
                        description: NotificationEvent is a kind of transition.
                        enum:
                        - Failed
                        - Stalled
                        - RolledBack
                        - Recovered
                        - AwaitingApproval
                        - Succeeded
                        - Drifted
                        - Degraded
                        type: string
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: set
                    type:
                      description: Type is the form of the messages. A Webhook gets
                        CloudEvents in JSON.
                      enum:
                      - Slack
                      - Teams
                      - Webhook
                      type: string
                  required:
                  - secretRef
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-type: atomic
              onFailure:
                default: Retry
                description: OnFailure says what is done about a revision that fails.
                enum:
                - Retry
                - Rollback
                type: string
              phases:
                description: Phases are rolled out in order. Each starts when the
                  one before it is ready.
                items:
                  description: Phase is a set of components that are installed concurrently.
                  properties:
                    components:
                      description: Components are what the phase installs. The order
                        of their objects is inferred.
                      items:
                        description: Component is one chart, kustomization or set
                          of manifests.
                        properties:
                          adopt:
                            description: Adopt takes over the component's objects,
                              and its Helm release, where they already exist.
                            type: boolean
                          deletionPolicy:
                            description: |-
                              DeletionPolicy Orphan leaves the component's objects in place, and runs no hook, when the component or the bundle
                              is removed. The default is Delete.
                            enum:
                            - Delete
                            - Orphan
                            - Purge
                            type: string
                            x-kubernetes-validations:
                            - message: a component's deletionPolicy is Delete or Orphan
                              rule: self != 'Purge'
                          ignore:
                            description: Ignore leaves fields to others.
                            items:
                              description: IgnoreRule leaves fields to others. They
                                are set when the object is created, and a change to
                                them is no drift.
                              properties:
                                managers:
                                  description: Managers are field managers whose changes
                                    stay. With paths too, a change stays if it matches
                                    either.
                                  items:
                                    maxLength: 128
                                    minLength: 1
                                    type: string
                                  maxItems: 16
                                  minItems: 1
                                  type: array
                                  x-kubernetes-list-type: set
                                paths:
                                  description: Paths are JSON pointers into the rendered
                                    object, such as /spec/replicas. A * stands for
                                    any key or index.
                                  items:
                                    maxLength: 512
                                    pattern: ^(/([^/~]|~[01])+)+$
                                    type: string
                                  maxItems: 32
                                  minItems: 1
                                  type: array
                                  x-kubernetes-list-type: set
                                target:
                                  description: Target selects the objects. The default
                                    is all of the component's.
                                  properties:
                                    group:
                                      description: Group is the objects' API group.
                                      maxLength: 253
                                      type: string
                                    kind:
                                      description: Kind is the objects' kind.
                                      maxLength: 63
                                      type: string
                                    labelSelector:
                                      description: LabelSelector selects objects as
                                        kubectl's --selector does.
                                      maxLength: 1024
                                      type: string
                                    name:
                                      description: Name is the object's name.
                                      maxLength: 253
                                      type: string
                                    namespace:
                                      description: Namespace is the objects' namespace.
                                      maxLength: 63
                                      type: string
                                  type: object
                              type: object
                              x-kubernetes-validations:
                              - message: set paths or managers
                                rule: has(self.paths) || has(self.managers)
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                          issueCertificates:
                            description: |-
                              IssueCertificates has the operator serve the component's cert-manager Certificates, Issuers and inject-ca-from
                              annotations itself, so that it works on a cluster with no cert-manager.
                            type: boolean
                          name:
                            description: Name is the component's identity, whatever
                              its phase, and the default Helm release name.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: Namespace is given to objects that name none,
                              and is created if it is missing. The default is "default".
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          patches:
                            description: Patches change the rendered objects, hooks
                              included, in order.
                            items:
                              description: Patch changes rendered objects.
                              properties:
                                patch:
                                  description: 'Patch is YAML or JSON: a list is a
                                    JSON patch, and a map is a strategic merge patch.'
                                  maxLength: 65536
                                  minLength: 1
                                  type: string
                                target:
                                  description: Target selects the objects.
                                  properties:
                                    group:
                                      description: Group is the objects' API group.
                                      maxLength: 253
                                      type: string
                                    kind:
                                      description: Kind is the objects' kind.
                                      maxLength: 63
                                      type: string
                                    labelSelector:
                                      description: LabelSelector selects objects as
                                        kubectl's --selector does.
                                      maxLength: 1024
                                      type: string
                                    name:
                                      description: Name is the object's name.
                                      maxLength: 253
                                      type: string
                                    namespace:
                                      description: Namespace is the objects' namespace.
                                      maxLength: 63
                                      type: string
                                  type: object
                              required:
                              - patch
                              - target
                              type: object
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: atomic
                          readiness:
                            description: Readiness replaces the judgement of whether
                              objects are ready.
                            items:
                              description: ReadinessRule replaces the judgement of
                                whether objects are ready. The first rule that selects
                                an object counts.
                              properties:
                                failed:
                                  description: Failed is a CEL expression that is
                                    true when the object has failed. It is asked first.
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                                ready:
                                  description: Ready is a CEL expression over the
                                    live object, self, that is true when it is ready.
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                                skip:
                                  description: Skip counts the objects as ready once
                                    they are applied.
                                  type: boolean
                                target:
                                  description: Target selects the objects.
                                  properties:
                                    group:
                                      description: Group is the objects' API group.
                                      maxLength: 253
                                      type: string
                                    kind:
                                      description: Kind is the objects' kind.
                                      maxLength: 63
                                      type: string
                                    labelSelector:
                                      description: LabelSelector selects objects as
                                        kubectl's --selector does.
                                      maxLength: 1024
                                      type: string
                                    name:
                                      description: Name is the object's name.
                                      maxLength: 253
                                      type: string
                                    namespace:
                                      description: Namespace is the objects' namespace.
                                      maxLength: 63
                                      type: string
                                  type: object
                              required:
                              - target
                              type: object
                              x-kubernetes-validations:
                              - message: 'set ready or failed, or else skip: true'
                                rule: (has(self.skip) && self.skip) != (has(self.ready)
                                  || has(self.failed))
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                          recreate:
                            description: Recreate deletes an object and creates it
                              again when a field that cannot change is changed.
                            type: boolean
                          releaseName:
                            description: ReleaseName is a chart's .Release.Name. The
                              default is the component's name.
                            maxLength: 53
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          source:
                            description: Source is where the chart or the manifests
                              come from.
                            properties:
                              configMap:
                                description: ConfigMap holds manifests, one file to
                                  a key, or a single archive in binaryData.
                                properties:
                                  name:
                                    description: Name is the object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    type: string
                                  namespace:
                                    description: Namespace is the object's namespace.
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                - namespace
                                type: object
                              dependencies:
                                description: Dependencies pin the charts that a chart
                                  needs and does not hold in its charts folder. A
                                  fleet fills them in.
                                items:
                                  description: ChartDependency is the version of a
                                    chart that another chart's dependency gets.
                                  properties:
                                    chart:
                                      description: Chart is the chart's name in the
                                        repository.
                                      maxLength: 253
                                      pattern: ^[a-zA-Z0-9][-._a-zA-Z0-9]*$
                                      type: string
                                    digest:
                                      description: |-
                                        Digest refuses any other chart under that version. It is the archive's digest or, for a chart in a registry,
                                        the manifest's, as helm push prints it.
                                      maxLength: 71
                                      pattern: ^sha256:[0-9a-f]{64}$
                                      type: string
                                    identity:
                                      description: Identity is the cloud that the
                                        repository is in, for when no component names
                                        the repository.
                                      enum:
                                      - AWS
                                      - GCP
                                      - Azure
                                      type: string
                                    passCredentials:
                                      description: |-
                                        PassCredentials sends the credentials of secretRef also to another host or port that index.yaml names for the
                                        chart, as Helm's --pass-credentials does. A registry has no index, and needs none.
                                      type: boolean
                                    repo:
                                      description: |-
                                        Repo is the http or https URL of the folder that holds index.yaml, or the oci URL under which the chart is
                                        pushed. It may hold no credentials.
                                      maxLength: 2048
                                      pattern: ^(https?|oci)://[^\s/@?#]+([/?]\S*)?$
                                      type: string
                                    secretRef:
                                      description: SecretRef names a Secret with the
                                        repository's credentials, for when no component
                                        names the repository.
                                      properties:
                                        name:
                                          description: Name is the object's name.
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                          type: string
                                        namespace:
                                          description: Namespace is the object's namespace.
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                          type: string
                                      required:
                                      - name
                                      - namespace
                                      type: object
                                    version:
                                      description: Version is an exact version, such
                                        as 1.30.3, or a range, such as 1.30.x, that
                                        is looked up at each interval.
                                      maxLength: 128
                                      pattern: ^[v=<>!~^* ]*[0-9xX*][-+.,|=<>!~^*
                                        0-9a-zA-Z]*$
                                      type: string
                                  required:
                                  - chart
                                  - repo
                                  - version
                                  type: object
                                maxItems: 100
                                type: array
                                x-kubernetes-list-type: atomic
                              git:
                                description: Git is a commit of a git repository.
                                properties:
                                  branch:
                                    description: Branch is a branch, which is looked
                                      up at each interval.
                                    maxLength: 255
                                    minLength: 1
                                    type: string
                                  commit:
                                    description: Commit is a commit's full hash.
                                    maxLength: 40
                                    pattern: ^[0-9a-fA-F]{40}$
                                    type: string
                                  semver:
                                    description: Semver is a range. The highest tag
                                      within it is looked up at each interval.
                                    maxLength: 128
                                    pattern: ^[v=<>!~^* ]*[0-9xX*][-+.,|=<>!~^* 0-9a-zA-Z]*$
                                    type: string
                                  tag:
                                    description: Tag is a tag, which is looked up
                                      at each interval.
                                    maxLength: 255
                                    minLength: 1
                                    type: string
                                  url:
                                    description: URL is an http, https or ssh URL,
                                      or user@host:path. It may hold a user's name,
                                      and no password.
                                    maxLength: 2048
                                    pattern: ^(https?://([^\s/@:?#]+@)?[^\s/@?#]+(/\S*)?|ssh://([^\s/@:]+@)?[^\s/@?#]+/\S*|[^\s/@:]+@[^\s/@:]+:\S+)$
                                    type: string
                                required:
                                - url
                                type: object
                                x-kubernetes-validations:
                                - message: set at most one of branch, tag, semver
                                    and commit
                                  rule: '(has(self.branch) ? 1 : 0) + (has(self.tag)
                                    ? 1 : 0) + (has(self.semver) ? 1 : 0) + (has(self.commit)
                                    ? 1 : 0) <= 1'
                              helm:
                                description: Helm is a chart in a chart repository
                                  or an OCI registry.
                                properties:
                                  chart:
                                    description: Chart is the chart's name in the
                                      repository.
                                    maxLength: 253
                                    pattern: ^[a-zA-Z0-9][-._a-zA-Z0-9]*$
                                    type: string
                                  digest:
                                    description: |-
                                      Digest refuses any other chart under that version. It is the archive's digest or, for a chart in a registry,
                                      the manifest's, as helm push prints it.
                                    maxLength: 71
                                    pattern: ^sha256:[0-9a-f]{64}$
                                    type: string
                                  passCredentials:
                                    description: |-
                                      PassCredentials sends the credentials of secretRef also to another host or port that index.yaml names for the
                                      chart, as Helm's --pass-credentials does. A registry has no index, and needs none.
                                    type: boolean
                                  repo:
                                    description: |-
                                      Repo is the http or https URL of the folder that holds index.yaml, or the oci URL under which the chart is
                                      pushed. It may hold no credentials.
                                    maxLength: 2048
                                    pattern: ^(https?|oci)://[^\s/@?#]+([/?]\S*)?$
                                    type: string
                                  version:
                                    description: Version is an exact version, such
                                      as 1.30.3, or a range, such as 1.30.x, that
                                      is looked up at each interval.
                                    maxLength: 128
                                    pattern: ^[v=<>!~^* ]*[0-9xX*][-+.,|=<>!~^* 0-9a-zA-Z]*$
                                    type: string
                                required:
                                - chart
                                - repo
                                - version
                                type: object
                              http:
                                description: HTTP is a YAML file or an archive at
                                  a URL.
                                properties:
                                  sha256:
                                    description: SHA256 is the file's digest in hexadecimal.
                                      Without it the URL is looked up again at each
                                      interval.
                                    maxLength: 64
                                    pattern: ^[0-9a-fA-F]{64}$
                                    type: string
                                  url:
                                    description: URL is an http or https URL. It may
                                      hold no credentials.
                                    maxLength: 2048
                                    pattern: ^https?://[^\s/@?#]+([/?]\S*)?$
                                    type: string
                                required:
                                - url
                                type: object
                              identity:
                                description: |-
                                  Identity logs in to ECR, Artifact Registry or ACR with the workload identity of the bundle's ServiceAccount or,
                                  if it names none, of the operator.
                                enum:
                                - AWS
                                - GCP
                                - Azure
                                type: string
                              inline:
                                description: Inline is a string of YAML manifests.
                                maxLength: 1048576
                                minLength: 1
                                type: string
                              oci:
                                description: 'OCI is an artifact in a registry: a
                                  chart, or files as Flux and oras push them.'
                                properties:
                                  digest:
                                    description: Digest is the digest of the artifact's
                                      manifest.
                                    maxLength: 71
                                    pattern: ^sha256:[0-9a-f]{64}$
                                    type: string
                                  semver:
                                    description: Semver is a range. The highest tag
                                      within it is looked up at each interval.
                                    maxLength: 128
                                    pattern: ^[v=<>!~^* ]*[0-9xX*][-+.,|=<>!~^* 0-9a-zA-Z]*$
                                    type: string
                                  tag:
                                    description: Tag is a tag, which is looked up
                                      at each interval.
                                    maxLength: 128
                                    pattern: ^[a-zA-Z0-9_][-+._a-zA-Z0-9]*$
                                    type: string
                                  url:
                                    description: URL is oci://host/repository, with
                                      no tag or digest.
                                    maxLength: 2048
                                    pattern: ^oci://[^\s/@?#]+/[^\s@:?#]+$
                                    type: string
                                required:
                                - url
                                type: object
                                x-kubernetes-validations:
                                - message: set at most one of tag, semver and digest
                                  rule: '(has(self.tag) ? 1 : 0) + (has(self.semver)
                                    ? 1 : 0) + (has(self.digest) ? 1 : 0) <= 1'
                              path:
                                description: Path is the folder or file to render,
                                  within what the source delivers. The default is
                                  all of it.
                                maxLength: 1024
                                type: string
                              secretRef:
                                description: SecretRef names a Secret with the source's
                                  credentials, private CA or client certificate.
                                properties:
                                  name:
                                    description: Name is the object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    type: string
                                  namespace:
                                    description: Namespace is the object's namespace.
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                - namespace
                                type: object
                              verify:
                                description: Verify refuses what is not signed by
                                  one of the given keys or identities.
                                properties:
                                  identities:
                                    description: Identities are those whose keyless
                                      cosign signatures are trusted. A signature by
                                      any one of them is enough.
                                    items:
                                      description: |-
                                        SignerIdentity matches the certificate of a keyless signature. Each field is a regular expression that must match
                                        the whole text.
                                      properties:
                                        issuer:
                                          description: Issuer matches the URL of the
                                            OIDC provider that the signer logged in
                                            to.
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        subject:
                                          description: Subject matches the signer's
                                            email address, or the URL of its workflow.
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                      required:
                                      - issuer
                                      - subject
                                      type: object
                                    maxItems: 32
                                    minItems: 1
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  provider:
                                    description: Provider is cosign, for an artifact
                                      or chart in a registry, or helm, for a chart's
                                      provenance file.
                                    enum:
                                    - cosign
                                    - helm
                                    type: string
                                  secretRef:
                                    description: SecretRef names a Secret of public
                                      keys. A signature by any one of them is enough.
                                    properties:
                                      name:
                                        description: Name is the object's name.
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                        type: string
                                      namespace:
                                        description: Namespace is the object's namespace.
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    - namespace
                                    type: object
                                  trustedRootRef:
                                    description: |-
                                      TrustedRootRef names the trusted root of the Sigstore that vouches for the identities. The default is that of
                                      the public Sigstore, which is built in.
                                    properties:
                                      kind:
                                        description: Kind is the kind of the object.
                                          The default is Secret.
                                        enum:
                                        - ConfigMap
                                        - Secret
                                        type: string
                                      name:
                                        description: Name is the object's name.
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                        type: string
                                      namespace:
                                        description: Namespace is the object's namespace.
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    - namespace
                                    type: object
                                required:
                                - provider
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of secretRef and identities
                                  rule: has(self.secretRef) != has(self.identities)
                                - message: identities need the provider cosign
                                  rule: '!has(self.identities) || self.provider ==
                                    ''cosign'''
                                - message: trustedRootRef is only for identities
                                  rule: '!has(self.trustedRootRef) || has(self.identities)'
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of helm, http, oci, git, configMap
                                and inline
                              rule: '(has(self.helm) ? 1 : 0) + (has(self.http) ?
                                1 : 0) + (has(self.oci) ? 1 : 0) + (has(self.git)
                                ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.inline)
                                ? 1 : 0) == 1'
                            - message: configMap and inline sources take no secretRef
                              rule: '!has(self.secretRef) || !has(self.configMap)
                                && !has(self.inline)'
                            - message: 'only helm and oci sources can be verified:
                                pin others with sha256 or commit'
                              rule: '!has(self.verify) || has(self.helm) || has(self.oci)'
                            - message: only helm and oci sources take an identity
                              rule: '!has(self.identity) || has(self.helm) || has(self.oci)'
                            - message: an inline source takes no path
                              rule: '!has(self.path) || !has(self.inline)'
                          storageNamespace:
                            description: |-
                              StorageNamespace is where adopt looks for the Helm release's records, which Flux may keep away from the release.
                              The default is the component's namespace.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          substitute:
                            description: Substitute fills ${name} from the bundle's
                              variables, in values, patches and manifests.
                            type: boolean
                          values:
                            description: Values are a chart's values. They are laid
                              over those of valuesFrom.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          valuesFrom:
                            description: ValuesFrom are values files held in ConfigMaps
                              and Secrets. They are merged in order, the last one
                              winning.
                            items:
                              description: ValuesReference names a values file in
                                a ConfigMap or a Secret.
                              properties:
                                key:
                                  description: Key is the key that holds the file.
                                    The default is values.yaml.
                                  maxLength: 253
                                  pattern: ^[-._a-zA-Z0-9]+$
                                  type: string
                                kind:
                                  description: Kind is the kind of the object.
                                  enum:
                                  - ConfigMap
                                  - Secret
                                  type: string
                                name:
                                  description: Name is the object's name.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                  type: string
                                namespace:
                                  description: Namespace is the object's namespace.
                                  maxLength: 63
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                                optional:
                                  description: Optional lets the object, or the key,
                                    be missing.
                                  type: boolean
                                targetPath:
                                  description: TargetPath makes the key's content
                                    one string value, at a path such as auth.password,
                                    in place of a file.
                                  maxLength: 250
                                  type: string
                              required:
                              - kind
                              - name
                              - namespace
                              type: object
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - name
                        - source
                        type: object
                      maxItems: 128
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    name:
                      description: Name identifies the phase.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    timeout:
                      description: |-
                        Timeout is how long the phase may take before its revision counts as failed. The rollout still goes on if the
                        phase becomes ready later. The default is 10m.
                      maxLength: 32
                      pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of at least 1s, such as 5m
                        rule: duration(self) >= duration('1s')
                  required:
                  - components
                  - name
                  type: object
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: 'a bundle may have at most 500 components: split it'
                  rule: self.map(p, size(p.components)).sum() <= 500
                - message: a component's name must be unique across all phases
                  rule: self.all(p, self.all(q, p.name == q.name || !sets.intersects(p.components.map(c,
                    c.name), q.components.map(c, c.name))))
              serviceAccountRef:
                description: |-
                  ServiceAccountRef is the ServiceAccount as which everything is read and written for this bundle. The default
                  is the operator's own.
                properties:
                  name:
                    description: Name is the object's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  namespace:
                    description: Namespace is the object's namespace.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                - namespace
                type: object
              suspend:
                description: Suspend stops rollouts and drift repair. Deletion waits
                  until it is lifted.
                type: boolean
              vars:
                additionalProperties:
                  type: string
                description: Vars are the variables of the components that set substitute.
                  They are laid over those of varsFrom.
                maxProperties: 256
                type: object
              varsFrom:
                description: VarsFrom are ConfigMaps and Secrets whose keys are variables.
                  They are merged in order, the last one winning.
                items:
                  description: VarsReference names a ConfigMap or a Secret whose keys
                    are variables.
                  properties:
                    kind:
                      description: Kind is the kind of the object.
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      description: Name is the object's name.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      type: string
                    namespace:
                      description: Namespace is the object's namespace.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    optional:
                      description: Optional lets the object be missing.
                      type: boolean
                  required:
                  - kind
                  - name
                  - namespace
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
            required:
            - phases
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status is what is installed. Its default keeps kstatus from
              reading a bundle that nobody has seen as current.
            properties:
              authority:
                description: Authority is the state of the CA that signs them.
                properties:
                  expiresAt:
                    description: ExpiresAt is when the CA that signs expires.
                    format: date-time
                    type: string
                  fleet:
                    description: Fleet is what a bundle with spec.fleetAuthority reports
                      to its hub.
                    properties:
                      done:
                        description: Done means that every Secret, caBundle and istiod
                          has the roots of that step, and every certificate its signer.
                        type: boolean
                      id:
                        description: ID identifies that CA through its rotations.
                        type: string
                      ownRoot:
                        description: OwnRoot says what is left of a root that the
                          member had before the fleet's.
                        enum:
                        - Signing
                        - Published
                        type: string
                      ownRootPEM:
                        description: OwnRootPEM is the certificate of that root while
                          it signs, for new clusters to trust until the move is over.
                        type: string
                      step:
                        description: Step is the last change of the CA that the member
                          has read. It is absent while the hub's Secret is missing.
                        format: int64
                        type: integer
                    required:
                    - id
                    type: object
                  lastHandledRotation:
                    description: LastHandledRotation is the last value of the platformbundle.io/rotate-ca
                      annotation that was served.
                    type: string
                  renewsAt:
                    description: |-
                      RenewsAt is when the root will be rotated. It is absent during a rotation, and for a root that rotates only on
                      request.
                    format: date-time
                    type: string
                  stage:
                    description: Stage is how far a rotation has got.
                    enum:
                    - Stable
                    - Trusting
                    - Switching
                    type: string
                  waitingFor:
                    description: WaitingFor says what the next stage waits for.
                    type: string
                required:
                - expiresAt
                - stage
                type: object
              certificates:
                description: Certificates is the state of each certificate.
                items:
                  description: CertificateStatus is the state of one certificate.
                  properties:
                    expiresAt:
                      description: ExpiresAt is when the certificate in the Secret
                        expires. It is absent until one is issued.
                      format: date-time
                      type: string
                    name:
                      description: Name is the certificate's name. One that comes
                        from a component is named component/certificate.
                      type: string
                    renewsAt:
                      description: RenewsAt is when it will be renewed. It is absent
                        if the CA expires with it.
                      format: date-time
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              conditions:
                description: Conditions are Ready, Reconciling, Stalled and Drifted.
                  Stalled means that a person must act.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              history:
                description: History holds the latest revisions, newest first. The
                  last one that succeeded is never dropped.
                items:
                  description: Revision is one rollout of changed output. It holds
                    no values and no manifests.
                  properties:
                    cause:
                      description: |-
                        Cause is Install, SpecChanged, SourceChanged for new content behind a URL, ConfigMap or Secret, Rollback, Retry
                        for a revision that was rolled back and is asked for again, or Regenerate for new values that were asked for.
                      type: string
                    components:
                      description: Components names the first 64 components that the
                        revision added, changed or removed.
                      items:
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: set
                    created:
                      description: Created is how many objects the rollout created.
                      format: int32
                      type: integer
                    deleted:
                      description: Deleted is how many objects the rollout pruned.
                      format: int32
                      type: integer
                    digest:
                      description: Digest identifies the rendered output.
                      type: string
                    finishedAt:
                      description: FinishedAt is when the rollout got its outcome.
                      format: date-time
                      type: string
                    message:
                      description: Message says why the rollout failed, or what its
                        Pods were failing with when it was given up.
                      maxLength: 1024
                      type: string
                    outcome:
                      description: Outcome is how the rollout ended.
                      enum:
                      - Progressing
                      - Succeeded
                      - Failed
                      - Superseded
                      - RolledBack
                      type: string
                    reason:
                      description: Reason is the condition reason with which the rollout
                        failed.
                      type: string
                    revision:
                      description: Revision counts rollouts from 1.
                      format: int64
                      type: integer
                    startedAt:
                      description: StartedAt is when the rollout began.
                      format: date-time
                      type: string
                    updated:
                      description: Updated is how many objects the rollout changed.
                      format: int32
                      type: integer
                    versions:
                      description: Versions lists the first 16 components whose version
                        changed.
                      items:
                        description: VersionChange is a change of a component's version.
                        properties:
                          component:
                            description: Component is the component's name.
                            type: string
                          from:
                            description: From is the version before. It is empty for
                              a new component.
                            type: string
                          to:
                            description: To is the version after. It is empty for
                              a removed component.
                            type: string
                        required:
                        - component
                        type: object
                      maxItems: 16
                      type: array
                      x-kubernetes-list-map-keys:
                      - component
                      x-kubernetes-list-type: map
                  required:
                  - cause
                  - created
                  - deleted
                  - digest
                  - outcome
                  - revision
                  - startedAt
                  - updated
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              lastHandledProbe:
                description: LastHandledProbe is the last value of the platformbundle.io/fleet-probe
                  annotation that this status answers.
                type: string
              lastHandledReconcile:
                description: LastHandledReconcile is the last value of the platformbundle.io/reconcile
                  annotation that was served.
                type: string
              lastHandledRegenerate:
                description: LastHandledRegenerate is the last value of the platformbundle.io/regenerate
                  annotation that was taken up.
                type: string
              lastHandledRollback:
                description: LastHandledRollback is the last value of the platformbundle.io/rollback
                  annotation that was served.
                type: string
              migrations:
                description: Migrations lists the CRDs whose objects have yet to leave
                  an old version.
                items:
                  description: MigrationStatus is the progress of one CRD's migration.
                  properties:
                    crd:
                      description: CRD is the CRD's name.
                      type: string
                    done:
                      description: Done is how many objects this stage has been through.
                      format: int32
                      type: integer
                    stage:
                      description: Stage is Pending until the last phase is ready,
                        and then Settling, Checking, Rewriting, Repairing or Finished.
                      type: string
                    total:
                      description: Total is an estimate of how many there are.
                      format: int32
                      type: integer
                  required:
                  - crd
                  - done
                  - stage
                  - total
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - crd
                x-kubernetes-list-type: map
              notifications:
                description: Notifications is the state of the messages to spec.notify.
                properties:
                  announced:
                    description: Announced lists the transitions that are not to be
                      sent again.
                    items:
                      type: string
                    maxItems: 96
                    type: array
                    x-kubernetes-list-type: atomic
                  count:
                    description: Count is how many messages there have been.
                    format: int64
                    type: integer
                  failures:
                    description: Failures lists the receivers that cannot be reached.
                    items:
                      description: ReceiverFailure is why a receiver cannot be reached.
                      properties:
                        message:
                          description: Message is also among the warnings.
                          type: string
                        receiver:
                          description: Receiver is its type/namespace/name.
                          type: string
                        retryAfter:
                          description: RetryAfter is the end of a long pause that
                            the receiver has asked for.
                          format: date-time
                          type: string
                      required:
                      - message
                      - receiver
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-map-keys:
                    - receiver
                    x-kubernetes-list-type: map
                  pending:
                    description: Pending holds the latest messages that some receiver
                      has yet to take, oldest first.
                    items:
                      description: Notification is a message about one transition.
                      properties:
                        command:
                          description: Command is what to run next.
                          type: string
                        event:
                          description: Event is what has happened.
                          enum:
                          - Failed
                          - Stalled
                          - RolledBack
                          - Recovered
                          - AwaitingApproval
                          - Succeeded
                          - Drifted
                          - Degraded
                          type: string
                        message:
                          description: Message gives the cause.
                          type: string
                        number:
                          description: Number counts messages from 1.
                          format: int64
                          type: integer
                        reason:
                          description: Reason is the condition's reason.
                          type: string
                        receivers:
                          description: Receivers are those that have yet to take it,
                            each as type/namespace/name.
                          items:
                            type: string
                          maxItems: 8
                          type: array
                          x-kubernetes-list-type: atomic
                        revision:
                          description: Revision is the revision that it concerns.
                          format: int64
                          type: integer
                        stage:
                          description: Stage is the fleet's stage that it concerns.
                          type: string
                        time:
                          description: Time is when it was noticed.
                          format: date-time
                          type: string
                        versions:
                          description: Versions names the revision's versions.
                          type: string
                      required:
                      - event
                      - number
                      - receivers
                      - time
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              operatorVersion:
                description: OperatorVersion is the version of the operator that runs
                  the bundle.
                maxLength: 128
                type: string
              phases:
                description: Phases is the progress of the newest revision.
                items:
                  description: PhaseStatus is the progress of one phase.
                  properties:
                    components:
                      description: Components is the progress of each component.
                      items:
                        description: ComponentStatus is the progress of one component.
                        properties:
                          digest:
                            description: Digest is the digest of what the source delivered.
                            type: string
                          hooksPending:
                            description: HooksPending means that the chart has hooks
                              which have yet to start or to end.
                            type: boolean
                          installedDigest:
                            description: |-
                              InstalledDigest identifies the chart, values and patches that were last rolled out. If values come from a
                              Secret, the resource versions of what was read stand in for them.
                            type: string
                          name:
                            description: Name is the component's name.
                            type: string
                          ready:
                            description: Ready is how many of the component's objects
                              are up to date and ready.
                            format: int32
                            type: integer
                          releaseRevision:
                            description: ReleaseRevision is a chart's .Release.Revision.
                              Above 1, the chart was rendered as an upgrade.
                            format: int32
                            type: integer
                          total:
                            description: Total is how many objects the component has.
                            format: int32
                            type: integer
                          version:
                            description: Version is the chart's version, or else the
                              tag, branch or commit that the source resolved to.
                            type: string
                        required:
                        - name
                        - ready
                        - total
                        type: object
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    name:
                      description: Name is the phase's name.
                      type: string
                    state:
                      description: State is how far the phase has got.
                      enum:
                      - Pending
                      - Progressing
                      - Ready
                      - Failed
                      type: string
                    waitingFor:
                      description: WaitingFor names the first few objects that are
                        not ready, and why.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              plan:
                description: Plan is the output that waits for approval.
                properties:
                  changes:
                    description: |-
                      Changes names the first 50 changes, each as regenerate, remove, recreate, keep, update, adopt or create, in that
                      order. A Secret whose value changes is flagged.
                    items:
                      maxLength: 256
                      type: string
                    maxItems: 50
                    type: array
                    x-kubernetes-list-type: atomic
                  create:
                    description: Create is how many objects are new to the bundle,
                      whether they are created or adopted.
                    format: int32
                    type: integer
                  digest:
                    description: Digest identifies the output. It is the value that
                      the platformbundle.io/approve annotation must have.
                    type: string
                  remove:
                    description: Remove is how many objects leave the bundle, whether
                      they are deleted or kept.
                    format: int32
                    type: integer
                  summary:
                    description: Summary counts the changes in one line.
                    type: string
                  update:
                    description: Update is how many objects change, in place or by
                      being recreated.
                    format: int32
                    type: integer
                  versions:
                    description: Versions lists the first 16 components whose version
                      changes.
                    items:
                      description: VersionChange is a change of a component's version.
                      properties:
                        component:
                          description: Component is the component's name.
                          type: string
                        from:
                          description: From is the version before. It is empty for
                            a new component.
                          type: string
                        to:
                          description: To is the version after. It is empty for a
                            removed component.
                          type: string
                      required:
                      - component
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - component
                    x-kubernetes-list-type: map
                required:
                - create
                - digest
                - remove
                - summary
                - update
                type: object
              refused:
                description: Refused says why the last request for a rollback or for
                  new values did nothing.
                properties:
                  regenerate:
                    description: Regenerate answers the platformbundle.io/regenerate
                      annotation.
                    type: string
                  rollback:
                    description: Rollback answers the platformbundle.io/rollback annotation.
                    type: string
                type: object
              warnings:
                description: Warnings are things to know about that do not stop the
                  bundle.
                items:
                  maxLength: 512
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name may have at most 63 characters, because it is used
            as a label value
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
