archives:
  app: H4sIAAAAAAAA/+xZX2/bthftsz7FBdECLWDLkv/l9xMwYFnWDfsXDO3QPRR5oKlrmzNFsiRl1/D83QdKcizZSbxsadKhui+2KfrykOI5vEeiWvcu5tS4cE0z8eyTRBRF0Xg4LD6jKDr8jKJR7btvj+OzaPQMok8Dpxm5ddQ8i/71WIeT+48E1fwdGsuVTGDZDyTNMAGqdbDctcZhFEbBU+Ns49OE57/DTAvq0PaYoNY+uBKc4v9oeHbA/8HZuN/y/zFis+nCc8GXCMlXIJRa5BqIRLdSZsHlLFz8z4Zc9ZYxAfKDnBm09sJvEgKEQPgGBVKL4SXN0GrKELbboEipVhKNz5nyGZAMHU2powQIlVI56riSPoe/EM5RZKGd90yZretFqMhfAqtS8ikoAy+lcmX7K3iJH3YDNZC88n+pC9tN8wkWXKYJ1OcU7GAmsCmFcLO5eY7bwGpkCWyYks4oIdAkgB9ppgWGTGW9FU5K1ChTj+apb/Ot0eT/H2ry8PQ/xf84jseH/B9Hg5b/jxF+j6Y45RKBaJUSv1kBdjsiCQAAqr1u0C+V+1UJztYJXOISTQc8AyiXaGwC7yvaZJTLDvCMzjABYnDGrTPrsE4Qiy7XSUy2Vw2e1Fk7oY7N90z9UU2OCTrlkts5phUhPXQn3iJTMrXnU4fmu6pDAoNxFAUAhZRIJvJ0N+PQD9ztdu89OH7U3Pytscd3jOybDZUzBMGtA8KldVQIAiTXM0NTL4VeYiaULQiQFAU6JPfFHADsJa28yTUlTmCzE+G5UosEtMFu1XM/vTsm8LnLXBu3RFP/NbV2pUz6sGfAKf2P4vhA/4ejqK3/HiWKYm132329ZqhMz4We08s8g/7wUJSv1eUtMoPuWBSFmnG5DXais0tdCM9+oD9hMh6iZKUS5UYU17Xh0k29tljny7Kk16NaJy/s1+mk98KSWoLwHRU52jBTKTayHYoi1druNfFb1EKtM5Q3IC9qtp3WWRTInDIJbDIvqz/TCQqvkx5Q0fX4nKyLrQ9x9J/qQlN52RzZwuZZr7FWdk77o7HNs8aqfciVKwvQ64O5yvkPz2EPzZ/CrXR/mXGg/4IynCuRonnAI+CU/+/3hwf6P4r7Z63+P0bcS9tzOeVC+Iq3anZqgTIBQo5192Sy21M99Zp8SdHkv0GtHv5VwEn+R4fP/4bxOG75/xhxI2UvlJzy2S9UH7O23CH7+s7XX6WprBdkRX0ieMZd41rRUqtiAgD86AxNWso/VTT5v8KJ9/8PLACn/N9o0D/k/yAat/x/jCj8H6Pe+c1QXpwDoVoTGIxHUXT9MH+urPM9dv5shZPwhQ3tkt35DsCiWZYvAWYo3/KZxPQCjavySS7gZfHIq/j9qhrTg7mv51zhpOuE3QZurTGBRT5BI9Fh8ajfCXutVk7YkJlSlCp4YQGp6Ud9twWuG91+wvWdPrMG0iw5w7v8JWxq9vLaHHbAS2th3/yXBP4/HA62VzdY2jTj1n+tHF3hJI/ebLyjgqfUcTn7vWR1qep52f0+7zoqVbBJ0IXrqdRdZAB7TG9wyXFVYfWTWcZX3k/zFF9Pp8j8BC+VxACACY7SlbBKG8voN7lMRYnmOaM33RzvzYsVrpAXOG+H39lDLhe4WtcAwOQCi+Wmmn9vVK79D0KuOrBf7WoGHVAazc6yv7948/r8t9dXHTBoVW5YkaY43YonufaqNdRttNHGZx9/BQAA//+KZlHTACYAAA==
  edge: H4sIAAAAAAAA/+xYS2/jNhDOWb9i4LOkyI88qtsiG2wXaINFEqSHwAeaGtmsKZJLUk4CQ/+9ICX5IbvIFk2yWEDfxRLFcJ7fcCaYzfH0akG0jV9IwU/eA0mSJOeTif9NkqT7myRnw+2zWx+OkvHoBJJ30aaD0liiT5L/Latr3C8CotgDasOkSGE1CgQpMAWXFMGqXR7GSZwEP1vRHu8Cz3+qM3M6JxafyIt5+zrwGv8vxqMO/8dnZ+c9/z8Cu/wniuGzReHeTLy8NDGTp6thsGQiS+GqNFYWt2hkqSl+xpwJZpkUQYGWZMSSNACo68cmlZqHWKB9knrJxLw5NgAgQkhL3AkmhTVRLCJKabnCLF6WM9QCLbqtKQxK0X4KIZcaLBprBlVgFFInda5lqTZij0ozVCpM4YYUaBShmDXKOtmKl5rwrdoh1BZ/qd+rAKAphsZJixorV8MAAMCgXmGWgtUl1gtWajLH3ZVyphu/OXnGElu6h6qqP9MFFiSFtVQoPn37+jC+a1fsi9Nazv5GakN4jraeiZRGLzoqxVLIJxHlDHlmarFV9YMF2/PfYqE4sbgpAm9bA17j/2hy3uH/ZDLu+f8h2OX/v/JnWwQaSmw5D+uaDKqccUZ3KFlvvOLEmBu/gxnrmciZsShQmxQemz9eWKtCUFLbFC6TEJSWVlLJU/j9/v5bNe2bj3dDh/8aXRTeuAV4jf/Dcbf/n4yTYc//j8Be/7+56qXI2fxPog55XidIFbQXfiEzTGG9hviB8BJN7Bbgh6+fHj8ZHf4/4Wwh5fJth4BX+D8aJRdd/p8Pz3r+fwTW6wg0EXP09zIMMqScaMwGMND4vURj3XNVBVEUBUeLxR3qFaN4WCpcUYCqanoCWBvkSK3UvttX9X8Zqvra971Aff//NpmMq+mhPJIVzLhHjXNmrPaTw0F/8kA4y4hlYv5Xncl1KSvr7UdGlUbJAMB5guWA3yHu2t4dVihqGxVEkDlqJ54J159HlES5lkVt2enmiPZwFJk7rKVYGrSDhNse4zMpFMeYysLJa629xRXDp4d2/IDH1XDqxhmW4XWeI3Wuu5HCzRmUMxS2Nti728elCYcfempR4b7pbePlHe901SVHHxCi2Bc3WbmXwWAawjYejSYhSIW69cvj1e31p/vraQg7084jZwWzPsXMtJoGO57ohrjr1k1UvxpToj7MMIM8302v/I7NhZvF1v/l9CvUluWMEnskiXeiuJFDNdqb/a+R5SaETPhe11m9+RL76JoVnYaQNXmYwuXFeZIkixCYN+0W832jjuS/Umar82dUXL4UKOyhyp5Xm0Z8h3UFsXTxB5khN3scdEFvr4DUT6Q7Z/Lj+wFaAQ5UCkvYflNfECZCYIUfhQcNa1928/zUnZYOB32D36NHjx4fj38CAAD//62IgpIAHAAA
  gauges: H4sIAAAAAAAA/+yXz2vbShDHc96/YvAl74G1XtlO8hCE1+JC20NLSCGXkMNYGjsbS7vL/nCTCv3vRT/SuLZLKE3SFvS97O7samdGzGeQlhiW5Eaza7Se32GRHzy9hBDieDptRiHE9ijE0eRhXtvj8VRMDkA8Qyw7Cs6jPRC/7Gs7ub9EaOQFWSe1SmA9ZgoLSqAtCra+34i54IL97lB7PYM6/lObuVE7f/ou8Bj/JyfTLf4nR8fjnv+X0Cb/aCTdelL1yvHVf45LPVrHbCVVlsAsOK+Lc3I62JTe0EIq6aVWrCCPGXpMoNxsH9xSTugo43SLhcmJp7qomDOUJgxgaXUwCew7xABcqg0l8BELcgZTyhhAfblLoDR5sJjfuxlCG97belUxgK5rudpJBG1E65gBADiya8oS8DZQa/Da4pI2LWFuuxRrX86jD/WkqpptzLImaczPrFSe7EznoVAugcsu+XPC7G4I/q6O33kr1XIIN06rM/TXCRzy9kqeatVe5S7//+cVr8+fng6apwf/XnWnDqurNqr0mor6BWtD6vXZ+4vJp3tL60jPbyj1Q7iNVmFOVpEnFxlLTcZRUCulP6toISnPXJttVTUNvePfU2Fy9PQsTeAx/ifTky3+p8fjuOf/JbTJ/z4WH/hvANuFvUCpOqqhdPILJRBXrCwjkAvgMzQ4l7n0khyvC7eDk79DB4MfOBw1rgZQVSyKIvbdJ8q3bqTVQi4/oNnTfgLajLI2CFIZdKXea492+Ldk9BP/CjzGfzyJd/g/Ej3/L6Gfhastj4o1RgZQ6IwSKEvgF5gHcrw29MT16tWr1x+vrwEAAP//GptDFgAUAAA=
objects:
  /registry/apiextensions.k8s.io/customresourcedefinitions/gateways.gateway.networking.k8s.io:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      annotations:
        api-approved.kubernetes.io: unapproved, for tests
      creationTimestamp: "2026-12-29T13:29:16Z"
      generation: 1
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: apiextensions.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:annotations:
              f:api-approved.kubernetes.io: {}
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:group: {}
            f:names:
              f:kind: {}
              f:plural: {}
            f:scope: {}
            f:versions: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:16Z"
      - apiVersion: apiextensions.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:acceptedNames:
              f:kind: {}
              f:listKind: {}
              f:plural: {}
              f:singular: {}
            f:conditions:
              k:{"type":"Established"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"KubernetesAPIApprovalPolicyConformant"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"NamesAccepted"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:reason: {}
                f:status: {}
                f:type: {}
        manager: kube-apiserver
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:16Z"
      name: gateways.gateway.networking.k8s.io
      uid: b177224c-e549-4498-b9f2-1ae229f4ed66
    spec:
      conversion:
        strategy: None
      group: gateway.networking.k8s.io
      names:
        kind: Gateway
        listKind: GatewayList
        plural: gateways
        singular: gateway
      scope: Namespaced
      versions:
      - name: v1
        schema:
          openAPIV3Schema:
            type: object
            x-kubernetes-preserve-unknown-fields: true
        served: true
        storage: true
        subresources:
          status: {}
    status:
      acceptedNames:
        kind: Gateway
        listKind: GatewayList
        plural: gateways
        singular: gateway
      conditions:
      - lastTransitionTime: "2026-12-29T13:29:16Z"
        message: 'not approved: "unapproved, for tests"'
        reason: UnapprovedAnnotation
        status: "False"
        type: KubernetesAPIApprovalPolicyConformant
      - lastTransitionTime: "2026-12-29T13:29:16Z"
        message: no conflicts found
        reason: NoConflicts
        status: "True"
        type: NamesAccepted
      - lastTransitionTime: "2026-12-29T13:29:16Z"
        message: the initial names have been accepted
        reason: InitialNamesAccepted
        status: "True"
        type: Established
      storedVersions:
      - v1
  /registry/apiextensions.k8s.io/customresourcedefinitions/gauges.released.example.com:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      generation: 1
      labels:
        platformbundle.io/bundle: gauges
      managedFields:
      - apiVersion: apiextensions.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:group: {}
            f:names:
              f:kind: {}
              f:plural: {}
            f:scope: {}
            f:versions: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:16Z"
      - apiVersion: apiextensions.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:acceptedNames:
              f:kind: {}
              f:listKind: {}
              f:plural: {}
              f:singular: {}
            f:conditions:
              k:{"type":"Established"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"NamesAccepted"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:reason: {}
                f:status: {}
                f:type: {}
        manager: kube-apiserver
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:16Z"
      name: gauges.released.example.com
      uid: 27250bca-836f-4de7-a210-d4beebdc2ad9
    spec:
      conversion:
        strategy: None
      group: released.example.com
      names:
        kind: Gauge
        listKind: GaugeList
        plural: gauges
        singular: gauge
      scope: Namespaced
      versions:
      - additionalPrinterColumns:
        - jsonPath: .status.conditions[?(@.type=="Ready")].status
          name: Ready
          type: string
        name: v1
        schema:
          openAPIV3Schema:
            type: object
            x-kubernetes-preserve-unknown-fields: true
        served: true
        storage: true
        subresources:
          status: {}
    status:
      acceptedNames:
        kind: Gauge
        listKind: GaugeList
        plural: gauges
        singular: gauge
      conditions:
      - lastTransitionTime: "2026-12-29T13:29:16Z"
        message: no conflicts found
        reason: NoConflicts
        status: "True"
        type: NamesAccepted
      - lastTransitionTime: "2026-12-29T13:29:16Z"
        message: the initial names have been accepted
        reason: InitialNamesAccepted
        status: "True"
        type: Established
      storedVersions:
      - v1
  /registry/configmaps/edge/report:
    apiVersion: v1
    data:
      mode: first
    kind: ConfigMap
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:mode: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: report
      namespace: edge
      uid: 3ce78a31-3df7-4cc2-a8f4-fc1dd2651eeb
  /registry/configmaps/gauges/report:
    apiVersion: v1
    data:
      mode: first
    kind: ConfigMap
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      labels:
        platformbundle.io/bundle: gauges
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:mode: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:16Z"
      name: report
      namespace: gauges
      uid: b2b2ef13-23e3-4902-8bac-4458db9d6dcc
  /registry/configmaps/installed/report:
    apiVersion: v1
    data:
      limit: "1e+07"
      mode: first
    kind: ConfigMap
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:limit: {}
            f:mode: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      name: report
      namespace: installed
      uid: 9dc624ef-7fac-4dab-821b-1a9b5d92a0cd
  /registry/configmaps/upgraded/report:
    apiVersion: v1
    data:
      limit: "1e+07"
      mode: second
    kind: ConfigMap
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:limit: {}
            f:mode: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:19Z"
      name: report
      namespace: upgraded
      uid: f0524f26-7732-4e00-96ce-9f447c880176
  /registry/deployments/edge/edge:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      generation: 1
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: apps/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:selector: {}
            f:template:
              f:metadata:
                f:labels:
                  f:app: {}
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      - apiVersion: apps/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:availableReplicas: {}
            f:conditions:
              .: {}
              k:{"type":"Available"}:
                .: {}
                f:lastTransitionTime: {}
                f:lastUpdateTime: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Progressing"}:
                .: {}
                f:lastTransitionTime: {}
                f:lastUpdateTime: {}
                f:reason: {}
                f:status: {}
                f:type: {}
            f:observedGeneration: {}
            f:readyReplicas: {}
            f:replicas: {}
            f:updatedReplicas: {}
        manager: simulator
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:17Z"
      name: edge
      namespace: edge
      uid: 513063f0-05c2-4f59-bfdf-91e2c77bf2ff
    spec:
      progressDeadlineSeconds: 600
      replicas: 1
      revisionHistoryLimit: 10
      selector:
        matchLabels:
          app: edge
      strategy:
        rollingUpdate:
          maxSurge: 25%
          maxUnavailable: 25%
        type: RollingUpdate
      template:
        metadata:
          labels:
            app: edge
        spec:
          containers:
          - image: registry.example.com/edge:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      availableReplicas: 1
      conditions:
      - lastTransitionTime: null
        lastUpdateTime: null
        reason: MinimumReplicasAvailable
        status: "True"
        type: Available
      - lastTransitionTime: null
        lastUpdateTime: null
        reason: NewReplicaSetAvailable
        status: "True"
        type: Progressing
      observedGeneration: 1
      readyReplicas: 1
      replicas: 1
      updatedReplicas: 1
  /registry/deployments/installed/web:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      generation: 1
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: apps/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:selector: {}
            f:template:
              f:metadata:
                f:annotations:
                  f:checksum/password: {}
                f:labels:
                  f:app: {}
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      - apiVersion: apps/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:availableReplicas: {}
            f:conditions:
              .: {}
              k:{"type":"Available"}:
                .: {}
                f:lastTransitionTime: {}
                f:lastUpdateTime: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Progressing"}:
                .: {}
                f:lastTransitionTime: {}
                f:lastUpdateTime: {}
                f:reason: {}
                f:status: {}
                f:type: {}
            f:observedGeneration: {}
            f:readyReplicas: {}
            f:replicas: {}
            f:updatedReplicas: {}
        manager: simulator
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:18Z"
      name: web
      namespace: installed
      uid: 1a69d537-2fb6-47c9-b293-4bb6c65dcff6
    spec:
      progressDeadlineSeconds: 600
      replicas: 1
      revisionHistoryLimit: 10
      selector:
        matchLabels:
          app: web
      strategy:
        rollingUpdate:
          maxSurge: 25%
          maxUnavailable: 25%
        type: RollingUpdate
      template:
        metadata:
          annotations:
            checksum/password: d46669b20850e3cb1ab6871680e498b580f5886174f30728a0127d104ea8f3e5
          labels:
            app: web
        spec:
          containers:
          - image: registry.example.com/app:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      availableReplicas: 1
      conditions:
      - lastTransitionTime: null
        lastUpdateTime: null
        reason: MinimumReplicasAvailable
        status: "True"
        type: Available
      - lastTransitionTime: null
        lastUpdateTime: null
        reason: NewReplicaSetAvailable
        status: "True"
        type: Progressing
      observedGeneration: 1
      readyReplicas: 1
      replicas: 1
      updatedReplicas: 1
  /registry/deployments/upgraded/web:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      generation: 2
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: apps/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:selector: {}
            f:template:
              f:metadata:
                f:annotations:
                  f:checksum/password: {}
                f:labels:
                  f:app: {}
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:19Z"
      - apiVersion: apps/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:availableReplicas: {}
            f:conditions:
              .: {}
              k:{"type":"Available"}:
                .: {}
                f:lastTransitionTime: {}
                f:lastUpdateTime: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Progressing"}:
                .: {}
                f:lastTransitionTime: {}
                f:lastUpdateTime: {}
                f:reason: {}
                f:status: {}
                f:type: {}
            f:observedGeneration: {}
            f:readyReplicas: {}
            f:replicas: {}
            f:updatedReplicas: {}
        manager: simulator
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:19Z"
      name: web
      namespace: upgraded
      uid: 5e18ae73-d70e-473f-bac3-ef4559ccedef
    spec:
      progressDeadlineSeconds: 600
      replicas: 1
      revisionHistoryLimit: 10
      selector:
        matchLabels:
          app: web
      strategy:
        rollingUpdate:
          maxSurge: 25%
          maxUnavailable: 25%
        type: RollingUpdate
      template:
        metadata:
          annotations:
            checksum/password: 511b703ae087903ec2242a096cf7135345f883145631816e7a3f4a09350651fd
          labels:
            app: web
        spec:
          containers:
          - image: registry.example.com/app:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      availableReplicas: 1
      conditions:
      - lastTransitionTime: null
        lastUpdateTime: null
        reason: MinimumReplicasAvailable
        status: "True"
        type: Available
      - lastTransitionTime: null
        lastUpdateTime: null
        reason: NewReplicaSetAvailable
        status: "True"
        type: Progressing
      observedGeneration: 2
      readyReplicas: 1
      replicas: 1
      updatedReplicas: 1
  /registry/gateway.networking.k8s.io/gateways/edge/public:
    apiVersion: gateway.networking.k8s.io/v1
    kind: Gateway
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      generation: 1
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: gateway.networking.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            .: {}
            f:gatewayClassName: {}
            f:listeners: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      - apiVersion: gateway.networking.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            .: {}
            f:conditions: {}
        manager: someone-else
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:18Z"
      name: public
      namespace: edge
      uid: 3785bc03-5b88-4473-882a-7cf173dbeab0
    spec:
      gatewayClassName: istio
      listeners:
      - name: http
        port: 80
        protocol: HTTP
    status:
      conditions:
      - observedGeneration: 1
        status: "True"
        type: Programmed
  /registry/ingressclasses/installed:
    apiVersion: networking.k8s.io/v1
    kind: IngressClass
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      generation: 1
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: networking.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:controller: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      name: installed
      uid: e0939780-e2e7-4d0d-8b32-1d1a18bf749b
    spec:
      controller: example.com/web
  /registry/jobs/installed/finished:
    apiVersion: batch/v1
    kind: Job
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      generation: 1
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:template:
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
                f:restartPolicy: {}
            f:ttlSecondsAfterFinished: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:completionTime: {}
            f:conditions: {}
            f:startTime: {}
            f:succeeded: {}
        manager: simulator
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:18Z"
      name: finished
      namespace: installed
      uid: 1e0d5de5-71ed-48e5-b1a1-264c55c7f210
    spec:
      backoffLimit: 6
      completionMode: NonIndexed
      completions: 1
      manualSelector: false
      parallelism: 1
      podReplacementPolicy: TerminatingOrFailed
      selector:
        matchLabels:
          batch.kubernetes.io/controller-uid: 1e0d5de5-71ed-48e5-b1a1-264c55c7f210
      suspend: false
      template:
        metadata:
          labels:
            batch.kubernetes.io/controller-uid: 1e0d5de5-71ed-48e5-b1a1-264c55c7f210
            batch.kubernetes.io/job-name: finished
            controller-uid: 1e0d5de5-71ed-48e5-b1a1-264c55c7f210
            job-name: finished
        spec:
          containers:
          - image: registry.example.com/setup:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
      ttlSecondsAfterFinished: 3600
    status:
      completionTime: "2026-12-29T13:29:18Z"
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:18Z"
        reason: CompletionsReached
        status: "True"
        type: SuccessCriteriaMet
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:18Z"
        reason: CompletionsReached
        status: "True"
        type: Complete
      startTime: "2026-12-29T13:29:18Z"
      succeeded: 1
  /registry/jobs/installed/install:
    apiVersion: batch/v1
    kind: Job
    metadata:
      annotations:
        helm.sh/hook: pre-install
        platformbundle.io/hook-run: 7de86a2f0239fd5653493ec2b10b5552/pre-install/0/installed/app
      creationTimestamp: "2026-12-29T13:29:18Z"
      generation: 1
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:annotations:
              f:helm.sh/hook: {}
              f:platformbundle.io/hook-run: {}
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:template:
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
                f:restartPolicy: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:completionTime: {}
            f:conditions: {}
            f:startTime: {}
            f:succeeded: {}
        manager: simulator
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:18Z"
      name: install
      namespace: installed
      uid: c8257903-7d83-44e5-bb81-07e4f2e5939d
    spec:
      backoffLimit: 6
      completionMode: NonIndexed
      completions: 1
      manualSelector: false
      parallelism: 1
      podReplacementPolicy: TerminatingOrFailed
      selector:
        matchLabels:
          batch.kubernetes.io/controller-uid: c8257903-7d83-44e5-bb81-07e4f2e5939d
      suspend: false
      template:
        metadata:
          labels:
            batch.kubernetes.io/controller-uid: c8257903-7d83-44e5-bb81-07e4f2e5939d
            batch.kubernetes.io/job-name: install
            controller-uid: c8257903-7d83-44e5-bb81-07e4f2e5939d
            job-name: install
        spec:
          containers:
          - image: registry.example.com/setup:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      completionTime: "2026-12-29T13:29:18Z"
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:18Z"
        reason: CompletionsReached
        status: "True"
        type: SuccessCriteriaMet
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:18Z"
        reason: CompletionsReached
        status: "True"
        type: Complete
      startTime: "2026-12-29T13:29:18Z"
      succeeded: 1
  /registry/jobs/upgraded/finished:
    apiVersion: batch/v1
    kind: Job
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      generation: 1
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:template:
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
                f:restartPolicy: {}
            f:ttlSecondsAfterFinished: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:completionTime: {}
            f:conditions: {}
            f:startTime: {}
            f:succeeded: {}
        manager: simulator
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:18Z"
      name: finished
      namespace: upgraded
      uid: f2aa4b44-2cbd-4b99-9c9b-20839b7f8c3f
    spec:
      backoffLimit: 6
      completionMode: NonIndexed
      completions: 1
      manualSelector: false
      parallelism: 1
      podReplacementPolicy: TerminatingOrFailed
      selector:
        matchLabels:
          batch.kubernetes.io/controller-uid: f2aa4b44-2cbd-4b99-9c9b-20839b7f8c3f
      suspend: false
      template:
        metadata:
          labels:
            batch.kubernetes.io/controller-uid: f2aa4b44-2cbd-4b99-9c9b-20839b7f8c3f
            batch.kubernetes.io/job-name: finished
            controller-uid: f2aa4b44-2cbd-4b99-9c9b-20839b7f8c3f
            job-name: finished
        spec:
          containers:
          - image: registry.example.com/setup:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
      ttlSecondsAfterFinished: 3600
    status:
      completionTime: "2026-12-29T13:29:18Z"
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:18Z"
        reason: CompletionsReached
        status: "True"
        type: SuccessCriteriaMet
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:18Z"
        reason: CompletionsReached
        status: "True"
        type: Complete
      startTime: "2026-12-29T13:29:18Z"
      succeeded: 1
  /registry/jobs/upgraded/install:
    apiVersion: batch/v1
    kind: Job
    metadata:
      annotations:
        helm.sh/hook: pre-install
        platformbundle.io/hook-run: d5bc146b13b1e82990dd241991b11cc3/pre-install/0/upgraded/app
      creationTimestamp: "2026-12-29T13:29:17Z"
      generation: 1
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:annotations:
              f:helm.sh/hook: {}
              f:platformbundle.io/hook-run: {}
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:template:
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
                f:restartPolicy: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:completionTime: {}
            f:conditions: {}
            f:startTime: {}
            f:succeeded: {}
        manager: simulator
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:17Z"
      name: install
      namespace: upgraded
      uid: 6e778bc4-ca08-440c-aa0d-d39c2c2730f8
    spec:
      backoffLimit: 6
      completionMode: NonIndexed
      completions: 1
      manualSelector: false
      parallelism: 1
      podReplacementPolicy: TerminatingOrFailed
      selector:
        matchLabels:
          batch.kubernetes.io/controller-uid: 6e778bc4-ca08-440c-aa0d-d39c2c2730f8
      suspend: false
      template:
        metadata:
          labels:
            batch.kubernetes.io/controller-uid: 6e778bc4-ca08-440c-aa0d-d39c2c2730f8
            batch.kubernetes.io/job-name: install
            controller-uid: 6e778bc4-ca08-440c-aa0d-d39c2c2730f8
            job-name: install
        spec:
          containers:
          - image: registry.example.com/setup:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      completionTime: "2026-12-29T13:29:17Z"
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:17Z"
        reason: CompletionsReached
        status: "True"
        type: SuccessCriteriaMet
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:17Z"
        reason: CompletionsReached
        status: "True"
        type: Complete
      startTime: "2026-12-29T13:29:17Z"
      succeeded: 1
  /registry/jobs/upgraded/upgrade:
    apiVersion: batch/v1
    kind: Job
    metadata:
      annotations:
        helm.sh/hook: pre-upgrade
        platformbundle.io/hook-run: ac470c314b78118e0f18d447ab6e584e/pre-upgrade/0/upgraded/app
      creationTimestamp: "2026-12-29T13:29:19Z"
      generation: 1
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:annotations:
              f:helm.sh/hook: {}
              f:platformbundle.io/hook-run: {}
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:template:
              f:spec:
                f:containers:
                  k:{"name":"main"}:
                    .: {}
                    f:image: {}
                    f:name: {}
                f:restartPolicy: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:19Z"
      - apiVersion: batch/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:completionTime: {}
            f:conditions: {}
            f:startTime: {}
            f:succeeded: {}
        manager: simulator
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:19Z"
      name: upgrade
      namespace: upgraded
      uid: a1b7341a-0be2-4098-9350-d5d7660aa59a
    spec:
      backoffLimit: 6
      completionMode: NonIndexed
      completions: 1
      manualSelector: false
      parallelism: 1
      podReplacementPolicy: TerminatingOrFailed
      selector:
        matchLabels:
          batch.kubernetes.io/controller-uid: a1b7341a-0be2-4098-9350-d5d7660aa59a
      suspend: false
      template:
        metadata:
          labels:
            batch.kubernetes.io/controller-uid: a1b7341a-0be2-4098-9350-d5d7660aa59a
            batch.kubernetes.io/job-name: upgrade
            controller-uid: a1b7341a-0be2-4098-9350-d5d7660aa59a
            job-name: upgrade
        spec:
          containers:
          - image: registry.example.com/setup:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      completionTime: "2026-12-29T13:29:19Z"
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:19Z"
        reason: CompletionsReached
        status: "True"
        type: SuccessCriteriaMet
      - lastProbeTime: null
        lastTransitionTime: "2026-12-29T13:29:19Z"
        reason: CompletionsReached
        status: "True"
        type: Complete
      startTime: "2026-12-29T13:29:19Z"
      succeeded: 1
  /registry/namespaces/edge:
    apiVersion: v1
    kind: Namespace
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      labels:
        kubernetes.io/metadata.name: edge
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:16Z"
      name: edge
      uid: 7bcbe6d9-c9f9-43b2-b9ce-aef2f8887f01
    spec:
      finalizers:
      - kubernetes
    status:
      phase: Active
  /registry/namespaces/gauges:
    apiVersion: v1
    kind: Namespace
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      labels:
        kubernetes.io/metadata.name: gauges
        platformbundle.io/bundle: gauges
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:16Z"
      name: gauges
      uid: c0c8c414-9fd0-4848-8496-95399bdaf25a
    spec:
      finalizers:
      - kubernetes
    status:
      phase: Active
  /registry/namespaces/installed:
    apiVersion: v1
    kind: Namespace
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      labels:
        kubernetes.io/metadata.name: installed
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      name: installed
      uid: 73a39053-7506-4aa3-865a-51cf4d0638c4
    spec:
      finalizers:
      - kubernetes
    status:
      phase: Active
  /registry/namespaces/upgraded:
    apiVersion: v1
    kind: Namespace
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        kubernetes.io/metadata.name: upgraded
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: upgraded
      uid: 0c4ede49-fc0c-48ad-b288-8d57ffa28c05
    spec:
      finalizers:
      - kubernetes
    status:
      phase: Active
  /registry/platformbundle.io/platformbundles/edge:
    apiVersion: platformbundle.io/v1alpha1
    kind: PlatformBundle
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      finalizers:
      - platformbundle.io/uninstall
      generation: 1
      managedFields:
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:finalizers:
              .: {}
              v:"platformbundle.io/uninstall": {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:16Z"
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:spec:
            .: {}
            f:approval: {}
            f:authority:
              .: {}
              f:duration: {}
            f:certificates:
              .: {}
              k:{"name":"declared"}:
                .: {}
                f:duration: {}
                f:name: {}
                f:namespace: {}
                f:secretName: {}
                f:service: {}
            f:deletionPolicy: {}
            f:driftPolicy: {}
            f:historyLimit: {}
            f:onFailure: {}
            f:phases:
              .: {}
              k:{"name":"main"}:
                .: {}
                f:components:
                  .: {}
                  k:{"name":"edge"}:
                    .: {}
                    f:issueCertificates: {}
                    f:name: {}
                    f:namespace: {}
                    f:source:
                      .: {}
                      f:helm:
                        .: {}
                        f:chart: {}
                        f:repo: {}
                        f:version: {}
                    f:values:
                      .: {}
                      f:mode: {}
                f:name: {}
        manager: someone-else
        operation: Update
        time: "2026-12-29T13:29:16Z"
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:authority:
              .: {}
              f:expiresAt: {}
              f:renewsAt: {}
              f:stage: {}
            f:certificates:
              .: {}
              k:{"name":"declared"}:
                .: {}
                f:expiresAt: {}
                f:name: {}
              k:{"name":"edge/requested"}:
                .: {}
                f:expiresAt: {}
                f:name: {}
            f:conditions:
              .: {}
              k:{"type":"Drifted"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Ready"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Reconciling"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Stalled"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
            f:history: {}
            f:observedGeneration: {}
            f:phases:
              .: {}
              k:{"name":"main"}:
                .: {}
                f:components:
                  .: {}
                  k:{"name":"edge"}:
                    .: {}
                    f:digest: {}
                    f:name: {}
                    f:ready: {}
                    f:releaseRevision: {}
                    f:total: {}
                    f:version: {}
                f:name: {}
                f:state: {}
        manager: platformbundle
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:18Z"
      name: edge
      uid: 3da77343-30a7-4bf6-ba8a-bcb552fdff33
    spec:
      approval: Automatic
      authority:
        duration: 876000h
      certificates:
      - duration: 876000h
        name: declared
        namespace: edge
        secretName: declared-tls
        service: declared
      deletionPolicy: Delete
      driftPolicy: Correct
      historyLimit: 10
      onFailure: Retry
      phases:
      - components:
        - issueCertificates: true
          name: edge
          namespace: edge
          source:
            helm:
              chart: edge
              repo: https://charts.invalid
              version: 1.0.0
          values:
            mode: first
        name: main
    status:
      authority:
        expiresAt: "2126-12-05T13:29:16Z"
        renewsAt: "2093-08-12T21:27:36Z"
        stage: Stable
      certificates:
      - expiresAt: "2126-12-05T13:29:16Z"
        name: declared
      - expiresAt: "2126-12-05T13:29:16Z"
        name: edge/requested
      conditions:
      - lastTransitionTime: "2026-12-29T13:29:18Z"
        message: 'revision 1 is ready: 11 objects'
        observedGeneration: 1
        reason: Succeeded
        status: "True"
        type: Ready
      - lastTransitionTime: "2026-12-29T13:29:18Z"
        message: ""
        observedGeneration: 1
        reason: Succeeded
        status: "False"
        type: Reconciling
      - lastTransitionTime: "2026-12-29T13:29:17Z"
        message: ""
        observedGeneration: 1
        reason: Succeeded
        status: "False"
        type: Stalled
      - lastTransitionTime: "2026-12-29T13:29:17Z"
        message: ""
        observedGeneration: 1
        reason: InSync
        status: "False"
        type: Drifted
      history:
      - cause: Install
        created: 11
        deleted: 0
        digest: sha256:56cd09f4450158c3825d261989d254ccc6386454c98f566b0d59bbc36f09e724
        finishedAt: "2026-12-29T13:29:18Z"
        outcome: Succeeded
        revision: 1
        startedAt: "2026-12-29T13:29:16Z"
        updated: 0
        versions:
        - component: edge
          to: 1.0.0
      observedGeneration: 1
      phases:
      - components:
        - digest: sha256:1900005af77596e7d76171ec97ca57b8509d7894b5631236a34f6ce66abd2af2
          name: edge
          ready: 11
          releaseRevision: 1
          total: 11
          version: 1.0.0
        name: main
        state: Ready
  /registry/platformbundle.io/platformbundles/gauges:
    apiVersion: platformbundle.io/v1alpha1
    kind: PlatformBundle
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      finalizers:
      - platformbundle.io/uninstall
      generation: 1
      managedFields:
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:finalizers:
              .: {}
              v:"platformbundle.io/uninstall": {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:16Z"
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:spec:
            .: {}
            f:approval: {}
            f:deletionPolicy: {}
            f:driftPolicy: {}
            f:historyLimit: {}
            f:onFailure: {}
            f:phases:
              .: {}
              k:{"name":"main"}:
                .: {}
                f:components:
                  .: {}
                  k:{"name":"gauges"}:
                    .: {}
                    f:name: {}
                    f:namespace: {}
                    f:source:
                      .: {}
                      f:helm:
                        .: {}
                        f:chart: {}
                        f:repo: {}
                        f:version: {}
                    f:values:
                      .: {}
                      f:mode: {}
                f:name: {}
        manager: someone-else
        operation: Update
        time: "2026-12-29T13:29:16Z"
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:conditions:
              .: {}
              k:{"type":"Drifted"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Ready"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Reconciling"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Stalled"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
            f:history: {}
            f:observedGeneration: {}
            f:phases:
              .: {}
              k:{"name":"main"}:
                .: {}
                f:components:
                  .: {}
                  k:{"name":"gauges"}:
                    .: {}
                    f:digest: {}
                    f:name: {}
                    f:ready: {}
                    f:releaseRevision: {}
                    f:total: {}
                    f:version: {}
                f:name: {}
                f:state: {}
        manager: platformbundle
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:17Z"
      name: gauges
      uid: a2b67f2c-89c8-478e-a352-51f13054ca00
    spec:
      approval: Automatic
      deletionPolicy: Delete
      driftPolicy: Correct
      historyLimit: 10
      onFailure: Retry
      phases:
      - components:
        - name: gauges
          namespace: gauges
          source:
            helm:
              chart: gauges
              repo: https://charts.invalid
              version: 1.0.0
          values:
            mode: first
        name: main
    status:
      conditions:
      - lastTransitionTime: "2026-12-29T13:29:17Z"
        message: 'revision 1 is ready: 4 objects'
        observedGeneration: 1
        reason: Succeeded
        status: "True"
        type: Ready
      - lastTransitionTime: "2026-12-29T13:29:17Z"
        message: ""
        observedGeneration: 1
        reason: Succeeded
        status: "False"
        type: Reconciling
      - lastTransitionTime: "2026-12-29T13:29:16Z"
        message: ""
        observedGeneration: 1
        reason: Succeeded
        status: "False"
        type: Stalled
      - lastTransitionTime: "2026-12-29T13:29:16Z"
        message: ""
        observedGeneration: 1
        reason: InSync
        status: "False"
        type: Drifted
      history:
      - cause: Install
        created: 4
        deleted: 0
        digest: sha256:8144fd43fbb7c12cbfc313fcd57bcaa82f42865d63202f18a639bd1f9c17825b
        finishedAt: "2026-12-29T13:29:16Z"
        outcome: Succeeded
        revision: 1
        startedAt: "2026-12-29T13:29:16Z"
        updated: 0
        versions:
        - component: gauges
          to: 1.0.0
      observedGeneration: 1
      phases:
      - components:
        - digest: sha256:92bcb2993b51bc8b8058240de02b9831e98da6e13ef78bca9b3286864edb60a2
          name: gauges
          ready: 4
          releaseRevision: 1
          total: 4
          version: 1.0.0
        name: main
        state: Ready
  /registry/platformbundle.io/platformbundles/installed:
    apiVersion: platformbundle.io/v1alpha1
    kind: PlatformBundle
    metadata:
      annotations:
        platformbundle.io/reconcile: token-002
      creationTimestamp: "2026-12-29T13:29:16Z"
      finalizers:
      - platformbundle.io/uninstall
      generation: 1
      managedFields:
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:finalizers:
              .: {}
              v:"platformbundle.io/uninstall": {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:16Z"
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:conditions:
              .: {}
              k:{"type":"Drifted"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Ready"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Reconciling"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Stalled"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
            f:history: {}
            f:lastHandledReconcile: {}
            f:observedGeneration: {}
            f:phases:
              .: {}
              k:{"name":"main"}:
                .: {}
                f:components:
                  .: {}
                  k:{"name":"app"}:
                    .: {}
                    f:digest: {}
                    f:name: {}
                    f:ready: {}
                    f:releaseRevision: {}
                    f:total: {}
                    f:version: {}
                f:name: {}
                f:state: {}
        manager: platformbundle
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:19Z"
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:annotations:
              .: {}
              f:platformbundle.io/reconcile: {}
          f:spec:
            .: {}
            f:approval: {}
            f:deletionPolicy: {}
            f:driftPolicy: {}
            f:historyLimit: {}
            f:onFailure: {}
            f:phases:
              .: {}
              k:{"name":"main"}:
                .: {}
                f:components:
                  .: {}
                  k:{"name":"app"}:
                    .: {}
                    f:name: {}
                    f:namespace: {}
                    f:source:
                      .: {}
                      f:helm:
                        .: {}
                        f:chart: {}
                        f:repo: {}
                        f:version: {}
                    f:values:
                      .: {}
                      f:limit: {}
                      f:mode: {}
                f:name: {}
        manager: someone-else
        operation: Update
        time: "2026-12-29T13:29:19Z"
      name: installed
      uid: 7c12d010-1237-423b-b427-bc4281cb3076
    spec:
      approval: Automatic
      deletionPolicy: Delete
      driftPolicy: Correct
      historyLimit: 10
      onFailure: Retry
      phases:
      - components:
        - name: app
          namespace: installed
          source:
            helm:
              chart: app
              repo: https://charts.invalid
              version: 1.0.0
          values:
            limit: 10000000
            mode: first
        name: main
    status:
      conditions:
      - lastTransitionTime: "2026-12-29T13:29:18Z"
        message: 'revision 1 is ready: 12 objects'
        observedGeneration: 1
        reason: Succeeded
        status: "True"
        type: Ready
      - lastTransitionTime: "2026-12-29T13:29:18Z"
        message: ""
        observedGeneration: 1
        reason: Succeeded
        status: "False"
        type: Reconciling
      - lastTransitionTime: "2026-12-29T13:29:17Z"
        message: ""
        observedGeneration: 1
        reason: Succeeded
        status: "False"
        type: Stalled
      - lastTransitionTime: "2026-12-29T13:29:17Z"
        message: ""
        observedGeneration: 1
        reason: InSync
        status: "False"
        type: Drifted
      history:
      - cause: Install
        created: 12
        deleted: 0
        digest: sha256:d7b1258802028933b24dd2271461e4907ab77820ad5a30ab638e7226a5bb9c4a
        finishedAt: "2026-12-29T13:29:18Z"
        outcome: Succeeded
        revision: 1
        startedAt: "2026-12-29T13:29:18Z"
        updated: 0
        versions:
        - component: app
          to: 1.0.0
      lastHandledReconcile: token-002
      observedGeneration: 1
      phases:
      - components:
        - digest: sha256:d5d1c549d05b6e6d1c5518b628059943b17e2b096f514b77258e5fab55132012
          name: app
          ready: 12
          releaseRevision: 1
          total: 12
          version: 1.0.0
        name: main
        state: Ready
  /registry/platformbundle.io/platformbundles/upgraded:
    apiVersion: platformbundle.io/v1alpha1
    kind: PlatformBundle
    metadata:
      annotations:
        platformbundle.io/reconcile: token-003
      creationTimestamp: "2026-12-29T13:29:16Z"
      finalizers:
      - platformbundle.io/uninstall
      generation: 2
      managedFields:
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:finalizers:
              .: {}
              v:"platformbundle.io/uninstall": {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:16Z"
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            f:conditions:
              .: {}
              k:{"type":"Drifted"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Ready"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Reconciling"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
              k:{"type":"Stalled"}:
                .: {}
                f:lastTransitionTime: {}
                f:message: {}
                f:observedGeneration: {}
                f:reason: {}
                f:status: {}
                f:type: {}
            f:history: {}
            f:lastHandledReconcile: {}
            f:observedGeneration: {}
            f:phases:
              .: {}
              k:{"name":"main"}:
                .: {}
                f:components:
                  .: {}
                  k:{"name":"app"}:
                    .: {}
                    f:digest: {}
                    f:name: {}
                    f:ready: {}
                    f:releaseRevision: {}
                    f:total: {}
                    f:version: {}
                f:name: {}
                f:state: {}
        manager: platformbundle
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:20Z"
      - apiVersion: platformbundle.io/v1alpha1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:annotations:
              .: {}
              f:platformbundle.io/reconcile: {}
          f:spec:
            .: {}
            f:approval: {}
            f:deletionPolicy: {}
            f:driftPolicy: {}
            f:historyLimit: {}
            f:onFailure: {}
            f:phases:
              .: {}
              k:{"name":"main"}:
                .: {}
                f:components:
                  .: {}
                  k:{"name":"app"}:
                    .: {}
                    f:name: {}
                    f:namespace: {}
                    f:source:
                      .: {}
                      f:helm:
                        .: {}
                        f:chart: {}
                        f:repo: {}
                        f:version: {}
                    f:values:
                      .: {}
                      f:limit: {}
                      f:mode: {}
                f:name: {}
        manager: someone-else
        operation: Update
        time: "2026-12-29T13:29:20Z"
      name: upgraded
      uid: 9ce57c10-9285-42d3-9ad3-d1077817556f
    spec:
      approval: Automatic
      deletionPolicy: Delete
      driftPolicy: Correct
      historyLimit: 10
      onFailure: Retry
      phases:
      - components:
        - name: app
          namespace: upgraded
          source:
            helm:
              chart: app
              repo: https://charts.invalid
              version: 1.0.0
          values:
            limit: 10000000
            mode: second
        name: main
    status:
      conditions:
      - lastTransitionTime: "2026-12-29T13:29:19Z"
        message: 'revision 2 is ready: 11 objects'
        observedGeneration: 2
        reason: Succeeded
        status: "True"
        type: Ready
      - lastTransitionTime: "2026-12-29T13:29:19Z"
        message: ""
        observedGeneration: 2
        reason: Succeeded
        status: "False"
        type: Reconciling
      - lastTransitionTime: "2026-12-29T13:29:17Z"
        message: ""
        observedGeneration: 2
        reason: Succeeded
        status: "False"
        type: Stalled
      - lastTransitionTime: "2026-12-29T13:29:17Z"
        message: ""
        observedGeneration: 2
        reason: InSync
        status: "False"
        type: Drifted
      history:
      - cause: SpecChanged
        created: 0
        deleted: 1
        digest: sha256:24e5fb71793366108075d3db4d8027d425deab8200f4561c7fb105d14bfebe8f
        finishedAt: "2026-12-29T13:29:19Z"
        outcome: Succeeded
        revision: 2
        startedAt: "2026-12-29T13:29:19Z"
        updated: 5
      - cause: Install
        created: 12
        deleted: 0
        digest: sha256:4fb51a5f00bded2a9e7a25c5efdf8219b430a0605cb7566b1bdc37a0d602b318
        finishedAt: "2026-12-29T13:29:18Z"
        outcome: Succeeded
        revision: 1
        startedAt: "2026-12-29T13:29:17Z"
        updated: 0
        versions:
        - component: app
          to: 1.0.0
      lastHandledReconcile: token-003
      observedGeneration: 2
      phases:
      - components:
        - digest: sha256:d5d1c549d05b6e6d1c5518b628059943b17e2b096f514b77258e5fab55132012
          name: app
          ready: 11
          releaseRevision: 2
          total: 11
          version: 1.0.0
        name: main
        state: Ready
  /registry/released.example.com/gauges/gauges/main:
    apiVersion: released.example.com/v1
    kind: Gauge
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      generation: 1
      labels:
        platformbundle.io/bundle: gauges
      managedFields:
      - apiVersion: released.example.com/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            .: {}
            f:size: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      - apiVersion: released.example.com/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:status:
            .: {}
            f:conditions: {}
        manager: someone-else
        operation: Update
        subresource: status
        time: "2026-12-29T13:29:17Z"
      name: main
      namespace: gauges
      uid: 25507504-e526-41ac-b667-404c85c9e7d5
    spec:
      size: 1
    status:
      conditions:
      - observedGeneration: 1
        status: "True"
        type: Ready
  /registry/secrets/edge/declared-tls:
    apiVersion: v1
    data:
      ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJuVENDQVVTZ0F3SUJBZ0lVWXRkYVlRTzJhMHo3aXBNL3FvMlA1K291cHR3d0NnWUlLb1pJemowRUF3SXcKTERFcU1DZ0dBMVVFQXhNaFpXUm5aU0J5YjI5MElESXdNall0TVRJdE1qa2dNVE02TWprNk1UWXVOakV5TUNBWApEVEkyTVRJeU9URXpNalF4TmxvWUR6SXhNall4TWpBMU1UTXlPVEUyV2pBc01Tb3dLQVlEVlFRREV5RmxaR2RsCklISnZiM1FnTWpBeU5pMHhNaTB5T1NBeE16b3lPVG94Tmk0Mk1USXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak8KUFFNQkJ3TkNBQVN5dFE0dlhZT01Yd3BXSGdiYndWaU5qczcrZktRTFhHWUEwQ3psajZyUkVqL2FJMWJlMjhycApMUkpaN3BDYVJTQUo1dzJCL2FBR09WTkNOaWV4T0JBUW8wSXdRREFPQmdOVkhROEJBZjhFQkFNQ0FZWXdEd1lEClZSMFRBUUgvQkFVd0F3RUIvekFkQmdOVkhRNEVGZ1FVNkdHbTcxWVZibC83QVFwQTQ5SFRGZWc0UFgwd0NnWUkKS29aSXpqMEVBd0lEUndBd1JBSWdLcktQOVVqUC85K0xKYU5jMk42SnloMzhRWWwxblRpMjhaOHRqOFpZZkRnQwpJSGJmUTRGU2VaUHVydElqclZBcENQL2dITkxuOE5xdWRKdEpQQWJHTExYNgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUI4ekNDQVptZ0F3SUJBZ0lVT0krUGt1RStSd250SHo4MDRiSklNZkFSUEVrd0NnWUlLb1pJemowRUF3SXcKTERFcU1DZ0dBMVVFQXhNaFpXUm5aU0J5YjI5MElESXdNall0TVRJdE1qa2dNVE02TWprNk1UWXVOakV5TUNBWApEVEkyTVRJeU9URXpNalF4TmxvWUR6SXhNall4TWpBMU1UTXlPVEUyV2pBVE1SRXdEd1lEVlFRREV3aGtaV05zCllYSmxaREJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCQkJPbUwvVUpTWkhEa21IM0x2Tm1zVlkKOGx3aGNyL3JnVU0zdU4vWGJjbXdTRDd0Q0JXVjVIeFk0RUFGbXpJUEtPTHRMN2NpMDZRTEtuYkRNMkRRSlc2agpnYTh3Z2F3d0RnWURWUjBQQVFIL0JBUURBZ2VBTUJNR0ExVWRKUVFNTUFvR0NDc0dBUVVGQndNQk1Bd0dBMVVkCkV3RUIvd1FDTUFBd0h3WURWUjBqQkJnd0ZvQVU2R0dtNzFZVmJsLzdBUXBBNDlIVEZlZzRQWDB3VmdZRFZSMFIKQkU4d1RZSUlaR1ZqYkdGeVpXU0NEV1JsWTJ4aGNtVmtMbVZrWjJXQ0VXUmxZMnhoY21Wa0xtVmtaMlV1YzNaagpnaDlrWldOc1lYSmxaQzVsWkdkbExuTjJZeTVqYkhWemRHVnlMbXh2WTJGc01Bb0dDQ3FHU000OUJBTUNBMGdBCk1FVUNJSENoYWNMU1VYL3BVK1NoUTFpblJJd1Q3cE5mcjYvNTc2NDU0S0MwSTh2U0FpRUF5ZCtNby9ibHovTEsKVkpWUmMyQmswZVlSMWxuREprMm5XWWdiRGhqeW84RT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
      tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUZTcmNKN0JyUVZaSEFXNzNSUTMwZWh3dXhxN3dneW1Cam8rLzlZVDBPcWhvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFRUU2WXY5UWxKa2NPU1lmY3U4MmF4Vmp5WENGeXYrdUJRemU0MzlkdHliQklQdTBJRlpYawpmRmpnUUFXYk1nOG80dTB2dHlMVHBBc3Fkc016WU5BbGJnPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:ca.crt: {}
            f:tls.crt: {}
            f:tls.key: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:type: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: declared-tls
      namespace: edge
      uid: 6c103508-75a1-4cc4-b4eb-fd4fde23f40d
    type: kubernetes.io/tls
  /registry/secrets/edge/requested-tls:
    apiVersion: v1
    data:
      ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJuVENDQVVTZ0F3SUJBZ0lVWXRkYVlRTzJhMHo3aXBNL3FvMlA1K291cHR3d0NnWUlLb1pJemowRUF3SXcKTERFcU1DZ0dBMVVFQXhNaFpXUm5aU0J5YjI5MElESXdNall0TVRJdE1qa2dNVE02TWprNk1UWXVOakV5TUNBWApEVEkyTVRJeU9URXpNalF4TmxvWUR6SXhNall4TWpBMU1UTXlPVEUyV2pBc01Tb3dLQVlEVlFRREV5RmxaR2RsCklISnZiM1FnTWpBeU5pMHhNaTB5T1NBeE16b3lPVG94Tmk0Mk1USXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak8KUFFNQkJ3TkNBQVN5dFE0dlhZT01Yd3BXSGdiYndWaU5qczcrZktRTFhHWUEwQ3psajZyUkVqL2FJMWJlMjhycApMUkpaN3BDYVJTQUo1dzJCL2FBR09WTkNOaWV4T0JBUW8wSXdRREFPQmdOVkhROEJBZjhFQkFNQ0FZWXdEd1lEClZSMFRBUUgvQkFVd0F3RUIvekFkQmdOVkhRNEVGZ1FVNkdHbTcxWVZibC83QVFwQTQ5SFRGZWc0UFgwd0NnWUkKS29aSXpqMEVBd0lEUndBd1JBSWdLcktQOVVqUC85K0xKYU5jMk42SnloMzhRWWwxblRpMjhaOHRqOFpZZkRnQwpJSGJmUTRGU2VaUHVydElqclZBcENQL2dITkxuOE5xdWRKdEpQQWJHTExYNgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNYakNDQWdTZ0F3SUJBZ0lVS2hPbkJCWGtGdTk4MVdyRHRjTjE1czlKZG44d0NnWUlLb1pJemowRUF3SXcKTERFcU1DZ0dBMVVFQXhNaFpXUm5aU0J5YjI5MElESXdNall0TVRJdE1qa2dNVE02TWprNk1UWXVOakV5TUNBWApEVEkyTVRJeU9URXpNalF4TmxvWUR6SXhNall4TWpBMU1UTXlPVEUyV2pBQU1JSUJJakFOQmdrcWhraUc5dzBCCkFRRUZBQU9DQVE4QU1JSUJDZ0tDQVFFQXl3clplSTUxYi91Skhpd00rc0M5bVkxSURGcE5GY2NPS2t6UEJYa0YKdGk1cUMxZHNNYWduMTczd2VoWnd6aEpXbnZaNXhDd2RZQUN1QlVnVVRUZ2M2U3hweENMWUM3MUtHaTJ0bHNTUwpYOXJDVERkbnhLZXpmUEJ3YkRBZE1pczl0dkdSa0EyOVdPd2g0L2xmV0g5elNmRkgzcUxPNUN4aFl5b1R0NXNyCkF0MzRLYjJvNy8wd1kyVEl6WlRPanNLMzM2bExuM0h0d1lSa1JmZ1g2YzVHTlE3cjZsYkxKdXh3NHc1S21qcmgKdG5NeUx4dlo4Qk83UmhlR1MyaDdWUWVzVFBkcHppMFhCbnVISzB5SkdHRCs4OXdMRnNCNDhwbXh2TTZPU2JmKwpaSVJSSXNTcHJMMFlaQmZEb2tHcEdGWkozdStzQzR2aFUvS0FWVUZvNmZhWlF3SURBUUFCbzJNd1lUQU9CZ05WCkhROEJBZjhFQkFNQ0JhQXdEQVlEVlIwVEFRSC9CQUl3QURBZkJnTlZIU01FR0RBV2dCVG9ZYWJ2VmhWdVgvc0IKQ2tEajBkTVY2RGc5ZlRBZ0JnTlZIUkVCQWY4RUZqQVVnaEp5WlhGMVpYTjBaV1F1WldSblpTNXpkbU13Q2dZSQpLb1pJemowRUF3SURTQUF3UlFJZ1ZaaXprUURJRXdHZCs4UldGSlUvdDlMS2JEdFRKMUZXbTVJbEx6TmZVWFFDCklRRDM0S0ZmempOSlVnWnFFb0g5VEg3ZnNONjltOUJjWG9Ua29tbytzTlYvNGc9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      tls.key: LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQpNSUlFcEFJQkFBS0NBUUVBeXdyWmVJNTFiL3VKSGl3TStzQzltWTFJREZwTkZjY09La3pQQlhrRnRpNXFDMWRzCk1hZ24xNzN3ZWhad3poSldudlo1eEN3ZFlBQ3VCVWdVVFRnYzZTeHB4Q0xZQzcxS0dpMnRsc1NTWDlyQ1REZG4KeEtlemZQQndiREFkTWlzOXR2R1JrQTI5V093aDQvbGZXSDl6U2ZGSDNxTE81Q3hoWXlvVHQ1c3JBdDM0S2Iybwo3LzB3WTJUSXpaVE9qc0szMzZsTG4zSHR3WVJrUmZnWDZjNUdOUTdyNmxiTEp1eHc0dzVLbWpyaHRuTXlMeHZaCjhCTzdSaGVHUzJoN1ZRZXNUUGRwemkwWEJudUhLMHlKR0dEKzg5d0xGc0I0OHBteHZNNk9TYmYrWklSUklzU3AKckwwWVpCZkRva0dwR0ZaSjN1K3NDNHZoVS9LQVZVRm82ZmFaUXdJREFRQUJBb0lCQUJveGxYU2V0dVVjeDNKWgpCSGo2UEh0K3VuaTlmWXhUQXdUUFVUWEhpSEVabm5Id0hwNXVyeFVxQlIxUVNucUxRRzdVSlVsUUxQU2hvZEdVCm5EODBxZnQ2MEtUam56T0VnVXdoOEc4RUtrNEF1V2dwRGFpcWFkYXpFMk1ob2VLWVZDY3h3REdiL3RLN1E4bFcKb1J6dG51cy9HL2ZMZThmNzRibkZSOTNtbFZubnhiUUtzYWFoaTdveTJ4RzR3S3N5amsyR3VqaUdWdVhWempNTwo1OW5QY25tRzNZR3NNMmxCNThsL1ZLYzhPOG9sZm9yYXJBb0RPREQyR3JTeU0zeVl5RmYyank4U01DYVlSdHJSCnY4MzhvUGhLSHlZNUpucWhYNGJzNjVjTUJqbytTRFNtR2g4amt3K2xNamlCVkVNZ2cwNzN5VVUrQUtkdVcyeWMKM3ljOFRBRUNnWUVBL2JwVUZWc3A5TXZoS1oyTlBRNmIwemNkaXhHWFF1a3Y0Y0dES2F0WWZqckNNaWpqeE5tUApzREdodGFhaDJwWWRZRW5DdCswUUNYcGtTOE1GVjFEbXFhZmlZdHl0eEVvWGJXTGF3OEJFMFJPUXduMzRhdUVDCjBYc0NuTDB1NHpUS1BXdVdDc0ZmN2ZqNFNBZkpPVzVsU1d5am9hTzZGTWQ3RStteWw3QTNVY01DZ1lFQXpOeFQKRkF1KzJxcDkyY0FLNHlKNHVQa2pVU1pJVmUvaTNIRERGWGJNNzZKVUdrVHVJSC85VWxWbS9Ga0d0VXp5cjNLbgpoMTJYZUlDSjBSM3dVUkZJT1Q3dThRMTVYeVdXaGFUNnR2QjJLUGFiWmlPSUZZdFE0dFR3a05GMmFtaWkzcDQrCk00ZzlQdFI4a0tCTU5KWGtzZnFLU1k2TzkweS9yeHNXVUR1em9vRUNnWUVBeUQ0bllmdGlyMm5BTitHNXQvZ3gKam80dTZMUm5WazFHbHJyc1V4U0JjSTNhK1U5QUF2bFk1MHNrUG9KVnRuZEdrOWxpclZtUWtJcGhZVkYyZzZTNwpoaVdUQzBieWRMbXNwNDJlN1dKdWJUc3R3ZkU4L3N5Nk5xMElNTDgxbytianZYbU5Ic3ZpYzZOTC96ejEyRGVDCkJHS1MrVnlIM1NKWnhpdG40VU1YUlpVQ2dZQnAyR2hnVWhWQkc1ZThtdm5GRXpsMnNOcXJnZkViM2I3RUVNcnEKMngvVnJIUnh3aTJhd3laYWxOK0tBR0Z6NlJiMnlYRi9najdSdHUvK0NNN3l3OUFpSzc3Kzh1eEQyY0xrdURJRgp0VVlIc2lybVlmTmMxa2RyZTRQei94V0VzeDE3a2gwbk9Qd1Q2MnVVdWczRm1iQzR1RzhjeERoZjA5cXlHWGUwCjZyUE1nUUtCZ1FEVVFXMnBJcFpiTEpwak5EdG9tcHc3cFFBYiszdHoxQ0Y0N1htVmxYb1FJL1ZOb2luR2pPblUKVWpXeTRSQ0hCOWd0VS8vVmNHeU9zbFF4bmp5ZmpSc0ltVzdlRWM1cENFYUpVUDY4a085OFNIWHRLVkh6NUx6egpsWkFXSXZTVEk1cnhiMFgwM1BESE50UFRqYzVmZzNzQkxKendMbjhCTDBNSk9xbmIydG5sTmc9PQotLS0tLUVORCBSU0EgUFJJVkFURSBLRVktLS0tLQo=
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:ca.crt: {}
            f:tls.crt: {}
            f:tls.key: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:type: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: requested-tls
      namespace: edge
      uid: 494ea5cc-01d7-4cec-9c5e-3096f39774c9
    type: kubernetes.io/tls
  /registry/secrets/installed/filled:
    apiVersion: v1
    data:
      token: ""
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:token: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      name: filled
      namespace: installed
      uid: 7e4e8bfa-cfa4-4dc7-8459-f223950c2f27
    type: Opaque
  /registry/secrets/installed/login:
    apiVersion: v1
    data:
      password: RFdGSDNFa0V0SmRPM3B5Z3BFYmV2U2Nu
      url: cG9zdGdyZXM6Ly9hcHA6RFdGSDNFa0V0SmRPM3B5Z3BFYmV2U2NuQGRiL2ZpcnN0
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:password: {}
            f:url: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      name: login
      namespace: installed
      uid: a707cfa9-0946-406c-ac46-3e6c9b3b4aac
    type: Opaque
  /registry/secrets/installed/unfilled:
    apiVersion: v1
    data:
      token: ""
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:token: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      name: unfilled
      namespace: installed
      uid: a19a3dc6-a7ee-414e-8809-3ce0209aaa91
    type: Opaque
  /registry/secrets/installed/web-tls:
    apiVersion: v1
    data:
      tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUROVENDQWgyZ0F3SUJBZ0lSQU4ycnRDcENDaDhHRkJyUEhmSXRIL0F3RFFZSktvWklodmNOQVFFTEJRQXcKRGpFTU1Bb0dBMVVFQXhNRFlYQndNQ0FYRFRJMk1USXlPVEV6TWpreE4xb1lEekl4TWpZeE1qQTFNVE15T1RFMwpXakFjTVJvd0dBWURWUVFERXhGM1pXSXVhVzV6ZEdGc2JHVmtMbk4yWXpDQ0FTSXdEUVlKS29aSWh2Y05BUUVCCkJRQURnZ0VQQURDQ0FRb0NnZ0VCQUxacG16VzBURXZNdHNpNXhFYU9XV3NKdHk3b2VHZUQxZ05yUUR3TStHdVYKRE5ILytDb3VZUG0ycElzc1EyQWROOE9GSndDWDlHRzVEeTBXSGtmSkg3cWNIYzV5a2dQNC9DNGZmd1JtTVJFbQpJekxkcmY5MUJray9ORmowdk8wRW1kVE5DcGJTVGxxSkUyaHAwVjhDSnNzWDJkNnFpdmdsTWkzaCtoODk1MjhoCkM3MGxVQldJSUFhRnF2U0tZdVFUT2xBYm9FakhaKzZRdXNETjdwVXdWZFZoZGhlYWs3cmlRL0FXV0FodnVxMVMKb1B2a0VBaUZvOThPZWY4T2NXd1FJZWk2Q3Z3R3lJdE40bGNwSTBQNlU4emVvN1cvMnpheWpWVnJjakt5eU9NKwpzNU9VTldIMnRnTmt4N2ZIb0RRNkpSelJNaGtsUHBuR2FYaTcxVjJUWjRrQ0F3RUFBYU4rTUh3d0RnWURWUjBQCkFRSC9CQVFEQWdXZ01CMEdBMVVkSlFRV01CUUdDQ3NHQVFVRkJ3TUJCZ2dyQmdFRkJRY0RBakFNQmdOVkhSTUIKQWY4RUFqQUFNQjhHQTFVZEl3UVlNQmFBRkpHU1NtdC9ZUVU2MEZBeGhrNXNVQmt1SkZFbU1Cd0dBMVVkRVFRVgpNQk9DRVhkbFlpNXBibk4wWVd4c1pXUXVjM1pqTUEwR0NTcUdTSWIzRFFFQkN3VUFBNElCQVFBbXhwNmJVaDZjCmJXV1FrZm5ORnRWYTQxVlhVc2U2M2FGSkxFUnFST2FJNERFWmlsL0Rqd1llWEF1amxseXRObHZXeFByL0VodHAKL1dPRFZiTEdmL2FDMlhMZ3AxWUtySndraUZOZVA0M1NEdGlPVU5IN1VnejhQTklzK3BWV1hUODc3NXV6NGd5cApncGJUaEVvWkdUeDRSQ0llVDBJSWVJMW9ndkZDWmhlNHVPMURSekN2SU5nRU9QVkJlTE12SDhqNzRPQ05ZNXJBClYxbDloVE13RlpXTzNzRmdMeDIvTkpLMmRMRFc0NVM4bzdUcnkxRHBWa0trV24zVXBLbTQzNzY2YnJCb2FKTFcKeDQzMEszM05KTWR6UlBKbUM2SjhwdmFsY05kWXRqK0VvaHV2bjlWNXF5YTdLamNub3VwblF4Q0djdjNuZzV4NQplOHhFdzdaOTJtTzQKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
      tls.key: LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQpNSUlFcEFJQkFBS0NBUUVBdG1tYk5iUk1TOHkyeUxuRVJvNVphd20zTHVoNFo0UFdBMnRBUEF6NGE1VU0wZi80CktpNWcrYmFraXl4RFlCMDN3NFVuQUpmMFlia1BMUlllUjhrZnVwd2R6bktTQS9qOExoOS9CR1l4RVNZak10MnQKLzNVR1NUODBXUFM4N1FTWjFNMEtsdEpPV29rVGFHblJYd0lteXhmWjNxcUsrQ1V5TGVINkh6M25ieUVMdlNWUQpGWWdnQm9XcTlJcGk1Qk02VUJ1Z1NNZG43cEM2d00zdWxUQlYxV0YyRjVxVHV1SkQ4QlpZQ0crNnJWS2crK1FRCkNJV2ozdzU1L3c1eGJCQWg2TG9LL0FiSWkwM2lWeWtqUS9wVHpONmp0Yi9iTnJLTlZXdHlNckxJNHo2ems1UTEKWWZhMkEyVEh0OGVnTkRvbEhORXlHU1UrbWNacGVMdlZYWk5uaVFJREFRQUJBb0lCQUFuZlNJMEZKV0Z2VW4rbAp6U1YzNkFjNjJ3RUZDQm9yR0lxdUUrZUVHTEJDM0hNam1DL1pPM3FjUzhhejlqQUdHTW5pUTVCOHlOYyttNStJCkxFcWNqQlR1aE03eTVLdm1IbWpWSDh2U1I0cks3bm4rNVI4M20wZmN6YldZUmo3S0lsU3g1YVl3dXRpYnhWTC8KOGhyREhDd2U3ZlhHODFjM2RTSW1VaUg5ZU5CcTZTaHRvQjEyZXhaaWxFOHpVM3BUMTlOY2sxczNTU0JmcWxHYQpWN0VzRU5vaTBCK1dFalcyaXF3TVU1alRvdzlrY29Fbm83di9iajcyWkpIeXZYYXdGTk5KK2FOTDlRQUF2M2lTClFNRzA3MXlyc0phRTYrS3E1RHBQOHMvRlJ0TGJmL0xKYXlOK1pZQUdTSXpxd1VRQ2g2dlAxTnkzTHZSTnFIcmUKbHNnNmhFRUNnWUVBM2ZuYnoweDB3VVl6cXZXRG80T005VmhIZVZ6S2pPM21kL2VLc2w3SnJVZzBrUm9EeFlvTwowZ2xEcWw0cy94MEJVTnBLaFN4MWxsckNTTXlUZ0diRFlXZ2luWHBHVG9ITnJaVjVhb0NlWXZSRnhZbENkU0luCmY1Z3k4RHBRZzdKUnlQbzV3cU1zbGJuR2oxcGRNbTV6dC9vdm9CMEltVnRNMzlUME9FM0FJOEVDZ1lFQTBsOVAKeDM1a3Q5WGNwVDNSbzl1WkRSMnhPSmZOVFgrbjl1UStzYUlVRFEwaHdya2lTcXBIeGpKdGVoTTVYZkNuZjdTLwpaZGRpNjZveXVzdG9oQTdRbHdLbVAwa1Jrb1JLYlh0cWJVdjVrWlY2Z2hSMFdQYitmVEVLcy9SYWltWC9LZmVVCmR4bW9LSnlRYTRxYVlyOGZZU05zeFJLNkVVMURSSXdPVEpib2xja0NnWUVBeXRpV2J3Uk9PWVNlbUo3TlVmSlkKTUtnZ2dKNDBGcjhiK2d0RE9xYjJJNXkxTk5nU0ZFV0tMNVA1dXNsZTB5NjlVaFo1UE9PWS9QSXBVdjluMTFHUgpRQVU2aExBRmFaNml4dnF1UG80VXJ4Yk1YNnlFQjZoVGNmMHlwMmFTeHhhQU9HbTV1TTBHWkRpbFk4RFBJOVBkCmVZVnVXaUhPQnQ1eERLWjlHcXFxWjhFQ2dZRUFoSDY3Qkc0NmlQNE01WlcxdjNuRFAxdUFEcUN0RVM1aFgwSUoKcWw3bU9nSVhUVWpFckRucTBvMVlIaGFWZnZEZXpiUE5DQnRMbGhtdnNhNEN1WW1MSGxEdzI5THRXbFl2ZWh6TQp2dUdtNFdZL3JrV3JzWXgrWStMTFZ1T0RVcjlDb2Uvb2RjcVcrbDBCS0hvM0doSTlkVFNXZ05oMmtBY1ZZc3JECkJzSFU0dUVDZ1lCT0hVRjBaem5yOHY3cEhjS20xcXRENUxOc0xFWEJIU2xyYmlQRlBMVHJMdVo4OXFBTC95cGQKUlhPdW0rTlQxeDhsSk44ODZ4UFhxSHFVQzJjNW1kYW9tVXNuWkxpbWY3RnhZOC90ZWF1c0xWT3h5T1IrQVd4RQpyNTdYYyt1dkczcFVtdC8zdjE5UDl1QnVqaE1NQ3lvODdUM3cyaGJ1b1VWbng2WmFrWnhKOVE9PQotLS0tLUVORCBSU0EgUFJJVkFURSBLRVktLS0tLQo=
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:tls.crt: {}
            f:tls.key: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:type: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      name: web-tls
      namespace: installed
      uid: 214acfb7-3e1e-479d-9b12-ea1d86c5f48d
    type: kubernetes.io/tls
  /registry/secrets/platformbundle-system/platformbundle.edge.23c48ddc1c978e917699df01081c0c1b-0:
    apiVersion: v1
    data:
      part: KLUv/WTXDWUoAApGWAwnIIlUD8E70TZ0IZHEYZCF2yUGOmA9M2W9WJWB932/HPsMGgQGAEaIuQC8ALkAh2OIJ41v3WLGiNQIjJph/DGSkjSTIC5hlkh5nAY+bXGiZunXPM9d45gGNs48S9NIvbTW2nOn39kwSdI4qbXnRVBpjNML4zyHPMijRIvTFKctjb9leRxHGqUhHS2PcQ7CRumlOX+2os+MFclBJYKO0hamNY95lua0JUkSiPTjpCdyJNje3L2mdQKdflrkvjSp20XeGmIWpBfPED+v/7o+Y5+g3+mTVoo+ZjxjUwyxUz258QDx+/eiciMRDeG3J4OH9nHjeYKIMlNciounKE2KwKB0ETmCacbbMMp2oHcSuM8TzMjsuviAYYEhphY3WjrJ5gbEEc5g1phkccltW0FmCn7WHz5BP54uuAGxyyhRW5ld/PImGBhiOCODGxBft88f+n2vFLg18An67ReleK0/Zi5abg2+Xbqt6ozMuD2ntKYlzokcxJ1mWfqBLnmUJoItaUw/rUSLozCNwzRtcRJFkRakgY0jiZK8ZLoVJ+iWpO+WGbejBZZWZlzvXViffp/G+1HhvyXCizKqqt+WlfLLrutSXNfVgPir2/dtVPnUlt5nBpldl1f2QvxQepQSE4JOxqwSbll/tzWRWMAs4jIkDgQOHEyvlPLFe6jAEHul72XbSlZmLOBrRe3EjYunGRmWQlyfx32/ACyVALBZMcQ0Hu/Xp/WoYhzQLWpr7USsf+mcfRv2dYpZnFHyAL5A0fsVAmNnGdB4vMM4ftL40+8Cj7UdYnUQ+4ySGUuqI44Pl+Ji65Zl2Y/Kw/r9Sr6DscKkFEWf4rrYQRFMxdh30icbEDN76VEXWLzb1J1ORVBZPcDX2oyiII/zSRVYkhIcxuf3aba9kYqSn60UnNBwkLCAwA/WK2UKrhW1AmJtWVlmTNF3uKxUL/AXGxDf6VE+Zgp2Fj9A/BAeLV9gdt2Pk9tJ43+kYDtXtfQ+l/7MFFeiKA9kabUtn0N/0bLOkEDUNnDxfRslhtghpa6l1S0faGgYwBBL+uhtDsQ3gMCgwRlSZkoABgAgBIAaAAIAjEFldQeeJTq775Ks8vYinfQeV03oLmsuLwOkOHnNXXyTAbcCWAlztG0qiJi07UwM4oJbUE8KY2yNYhNuhpW5dWUR5oHEBBRYY4eh/ztCacFUik5DDhGalLmL4F4K4yoDkXBWKLHk+C+nmUoptgTkFjB1LtgmLn0KsaKjWSRLSz/5p3eLKg2dmVlSovTFVxDdwvMLWZmZpOTtM40EIZwMM7nZwHEyEoH7x5jUptv4ADNFrFXi15KPxbxmG8kmqRfjeA59iXm+av0bHMmBFC414RRjqIQCghEsv3xCOT5lyYwEHH8j2J03mmVq8HdneDtCdOUl5PZL6u32AUPYHPqf1sAI0sN3X5fbwpu287IIK6MEid35QgLyUDKu8agRE0PMc5Ge6eq5NMxbZXtFj4lbNvFynJj2FzHpmxhNyqRc8blZFHxphHsgJWy0MUMpAhuWCVL9bOa3cknJhS8hbHvKxlhsNOUg9ATk9oQQIpZejs2OKOlI9AiN0u+VXBbv9zA2SoCQfnL8XYlYmZVSXJgcKSZDfJiQhQsbemIqcswp3BxawofahAvyDjy9bU1zxAyU+wgCg28DkHK6Dco9Fld7slYDESoh7WA6Vn0gxNnFeilCwNWiuqzZ1c7e+RURHIUOUoDbLQ==
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      labels:
        platformbundle.io/state: release
        platformbundle.io/state-of: edge
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:part: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
              f:platformbundle.io/state-of: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:16Z"
      name: platformbundle.edge.23c48ddc1c978e917699df01081c0c1b-0
      namespace: platformbundle-system
      uid: 41d6f8b2-d923-4e7d-8b09-eca6c511575b
    type: platformbundle.io/state
  /registry/secrets/platformbundle-system/platformbundle.edge.ca:
    apiVersion: v1
    data:
      authorities.json: eyIiOnsic3RhZ2UiOiJTdGFibGUiLCJhY3RpdmUiOnsiY2hhaW4iOiItLS0tLUJFR0lOIENFUlRJRklDQVRFLS0tLS1cbk1JSUJuVENDQVVTZ0F3SUJBZ0lVWXRkYVlRTzJhMHo3aXBNL3FvMlA1K291cHR3d0NnWUlLb1pJemowRUF3SXdcbkxERXFNQ2dHQTFVRUF4TWhaV1JuWlNCeWIyOTBJREl3TWpZdE1USXRNamtnTVRNNk1qazZNVFl1TmpFeU1DQVhcbkRUSTJNVEl5T1RFek1qUXhObG9ZRHpJeE1qWXhNakExTVRNeU9URTJXakFzTVNvd0tBWURWUVFERXlGbFpHZGxcbklISnZiM1FnTWpBeU5pMHhNaTB5T1NBeE16b3lPVG94Tmk0Mk1USXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9cblBRTUJCd05DQUFTeXRRNHZYWU9NWHdwV0hnYmJ3VmlOanM3K2ZLUUxYR1lBMEN6bGo2clJFai9hSTFiZTI4cnBcbkxSSlo3cENhUlNBSjV3MkIvYUFHT1ZOQ05pZXhPQkFRbzBJd1FEQU9CZ05WSFE4QkFmOEVCQU1DQVlZd0R3WURcblZSMFRBUUgvQkFVd0F3RUIvekFkQmdOVkhRNEVGZ1FVNkdHbTcxWVZibC83QVFwQTQ5SFRGZWc0UFgwd0NnWUlcbktvWkl6ajBFQXdJRFJ3QXdSQUlnS3JLUDlValAvOStMSmFOYzJONkp5aDM4UVlsMW5UaTI4Wjh0ajhaWWZEZ0NcbklIYmZRNEZTZVpQdXJ0SWpyVkFwQ1AvZ0hOTG44TnF1ZEp0SlBBYkdMTFg2XG4tLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tXG4iLCJyb290cyI6Ii0tLS0tQkVHSU4gQ0VSVElGSUNBVEUtLS0tLVxuTUlJQm5UQ0NBVVNnQXdJQkFnSVVZdGRhWVFPMmEwejdpcE0vcW8yUDUrb3VwdHd3Q2dZSUtvWkl6ajBFQXdJd1xuTERFcU1DZ0dBMVVFQXhNaFpXUm5aU0J5YjI5MElESXdNall0TVRJdE1qa2dNVE02TWprNk1UWXVOakV5TUNBWFxuRFRJMk1USXlPVEV6TWpReE5sb1lEekl4TWpZeE1qQTFNVE15T1RFMldqQXNNU293S0FZRFZRUURFeUZsWkdkbFxuSUhKdmIzUWdNakF5TmkweE1pMHlPU0F4TXpveU9Ub3hOaTQyTVRJd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1xuUFFNQkJ3TkNBQVN5dFE0dlhZT01Yd3BXSGdiYndWaU5qczcrZktRTFhHWUEwQ3psajZyUkVqL2FJMWJlMjhycFxuTFJKWjdwQ2FSU0FKNXcyQi9hQUdPVk5DTmlleE9CQVFvMEl3UURBT0JnTlZIUThCQWY4RUJBTUNBWVl3RHdZRFxuVlIwVEFRSC9CQVV3QXdFQi96QWRCZ05WSFE0RUZnUVU2R0dtNzFZVmJsLzdBUXBBNDlIVEZlZzRQWDB3Q2dZSVxuS29aSXpqMEVBd0lEUndBd1JBSWdLcktQOVVqUC85K0xKYU5jMk42SnloMzhRWWwxblRpMjhaOHRqOFpZZkRnQ1xuSUhiZlE0RlNlWlB1cnRJanJWQXBDUC9nSE5MbjhOcXVkSnRKUEFiR0xMWDZcbi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS1cbiIsImtleSI6Ii0tLS0tQkVHSU4gRUMgUFJJVkFURSBLRVktLS0tLVxuTUhjQ0FRRUVJTHRCMEhXcHA5MFQ0bkpUTTZSc2puMVBrZGlabzJJeTNvVGJHbTNQempkeG9Bb0dDQ3FHU000OVxuQXdFSG9VUURRZ0FFc3JVT0wxMkRqRjhLVmg0RzI4RllqWTdPL255a0MxeG1BTkFzNVkrcTBSSS8yaU5XM3R2S1xuNlMwU1dlNlFta1VnQ2VjTmdmMmdCamxUUWpZbnNUZ1FFQT09XG4tLS0tLUVORCBFQyBQUklWQVRFIEtFWS0tLS0tXG4ifX19
      format: MQ==
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      labels:
        platformbundle.io/state: authorities
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:authorities.json: {}
            f:format: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:16Z"
      name: platformbundle.edge.ca
      namespace: platformbundle-system
      uid: ecd20729-4291-4833-a37f-0373da3d238a
    type: platformbundle.io/state
  /registry/secrets/platformbundle-system/platformbundle.edge.state:
    apiVersion: v1
    data:
      format: MQ==
      ledger: KLUv/WT2Da0vACp6gBMkIA9TB5O9RmubQPFH6y8itOWCTUKUMAQhKOW2RNtJtYAAggDAQAEuASABABAANAizWMxhFoUrFgyHxVMUC0RJvIInvM2BmtEwByLCtC/Ok7cSFESBvDnMg4WIlgjFBS1P4lmJ0iDMIqB9SdyimMMYaLhnDtPe7u81FBiEcYfFWxoLcyjegLQ5MkBAGAzJYlEQCeZ4eECEUSwQBangiTkCIIwrzhOemMOghwkxpLi86cuUcq1RW2LcSNFyzSVWmxbbxZBaTelVsmaemvTp0mAoEJMBYbyhPeEWRYGY48GkZN7QL33MTTXitdRve0mltbree0llt224slWuvlWIVErfUL+lFIhzMBkQpj2xLK6YwxvJgjC+eILhsHjmMCoZs7TK02nqRpXrG+tG33I9O2+7M27d9tQn/8V99tbqLJ8hxFLpJCgGYZ4zFHMY1f/+VIofH7eOz3pOhzmkR5My5loNwhAwwMATrWiwyRAN6XH12nn+0mGN6LynnKeWFsUbFDzpl4+X6ueWOqRW++xudsgx5FKi5Y7RrcyVVrMnzrbyV/I3hevIIAwGl0i8wmK1PnvK2+NEqDHl0pU/lvBbc6P0mt6f+g974pPQKXYWKUX4lpJYTnviEs978eS5ApTd3PHybndvRvTsHENsk9Jujblqbr1n5E0sm7U22masNGnmQvRsdz/f3fHX+CRrOu3bO62X82OGCI6HwyxN13ztmkutyYws2ad2DmG7WyRhJN7g7KFFlHjVci3TMW/+WnLevJiUQRgJipNgDsPuqFZ24/uTft3J99Jh33pQ3TJ/ahCmkYY5UCJM4shiDiSBYQ6DFQzCmCVZMDwxCPMcQ3EHpzCHYbgDDcgrFgMMwrQCmaDwCgrEHBEeIjwYFEn9cYj3tGT5J327n1NMe1lLD/n712eIuRJCZ6SJrJti90wzea3n2vKux8dXzOn7lt7zZcrk6N3KTLwJk9tqt/V6Pf5UDtHTaquT2vikRum0Kh5WinqdqcaExUICu4MGBbK4RhKuwWEWCABlJwBQLJDFJYuCNHiiWCCKgji0MwjDaCyShmWfDG0vte0aJnNHrF6fOdTyNeUUqs7XiXseenscYToL355091i/bKkrlUOOknrtTa0voWv1pnJbtVe7qKEys3d1purbqy6txJYnf3OZvIgJj/NrJ5lLJy3fo9wwGT0hFRL3Env5uPZ14TZmxkSJW71z3WUPedHy9z4dIYerissRa8es+bicLv/lUntfTAiVdVOXHJ3bptpLjDX9FQ8PiDDKkjiGOQzjQw8XIfpubTFsvqw9fN2bnmaGJGk8c0R4v7K7s5EppIuas8ROs9O/1Tnds657L/ZG1ahRQnyrkS5aphA751aG/9hxuXuUpXR2WR1Fj9UyZQ9JcINRgNm7dY+TJab0m/9b7R49r97Unq1fq2st/kJHyCUqpoy67n06/s9nxl46tvP9fJr6dPIpdNDrQooqKdwBwyLBcAIKg7GoNWzWfpHbRvgeGSGnRq/QalVK+VJNq371y1zWicxSW6s9fct0hye/8dmW0mlJ+XkpkzHkBgUyIVlYWFwBAICCwVnwxTUgCuSdgL+ksVA8gcNiURoDFL5ccISBupp/asUtddk6w7X+/1MjfnLfaml6vayplt7ChhR3ocard/W6KkqKOwVrILAiABiy2gErzQoV3hr4PZyPwy/tpodTGb1wwfBBKFmsZwDGH5yP4E+7g7eAm2RAAxGnduD8UQMQ+OhYCVVKAenrDuJGDpDQRmZ7PjskSWZMOkE/EgwYHyaFfG/AUm/CnJgwUScAwIefH8pwHtnv4m4IGD22DbLHzWSP5aIQDwZ6NPzpYyCEapDnAHx8AOF8FD60awIXUYKAEqrAy4qB4wPzg+ex7a2CyKQkAdg8KdBZtCiRX3vWr3szXXcX2DyYj8OvduS1oLfBA9pZbt4CywL8nW0V7gCN6rWOG43mDOYjGdlc8A1SEpwW/98G4j7r8nSVDI4YldeYL2kpyzC4s7PUjjlJnFfZr4iWT+ndDBpbw0MQ
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      labels:
        platformbundle.io/state: ledger
        platformbundle.io/state-of: edge
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:format: {}
            f:ledger: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
              f:platformbundle.io/state-of: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:18Z"
      name: platformbundle.edge.state
      namespace: platformbundle-system
      uid: 4877b528-9361-4b19-84c0-7c471f681057
    type: platformbundle.io/state
  /registry/secrets/platformbundle-system/platformbundle.gauges.22bcb1d10f680a8b9d7fdcfed06b60be-0:
    apiVersion: v1
    data:
      part: KLUv/WTqBF0WAILuhCMQUTT8jLHIIEFYLvLc6tWKMhwk3U9rYhOLEEBuXAEAAADAA9NjekyPaZoiZ4DQWe3UGV86pYXytdHfxenXoDj7E0Gfk2maHtM0bTh9ofQQvzbjTmQn0/TSzU5j+TydAvXCVosqCXzkPv4bCeDPX+9DyUIAo5OGYBELDgf1Iws9RcSPqSGV3owzcift9COgJzKk/0NPEBB8lJEVA4ACCVxtVLCUPWOlnabI7lAtroCkxyLcz5Veh8eldNnQTn9k4+NXeqJO+iGSK7TTkWQvpDemhmxU/okgx3hFOu3ZpeeHOulqaaaVzk/4B8hmLCG007JSi056iQxYqmBnoeBqKa6fMZ5GHkEj7w2nv9Knk34gz1DkjQMPnfEroO1koZG/A9j/+StFlXbSSjGNWdTy3M/IsOVQNtmW1t4djf2LP5vXyPY+o/ummMgW0+Z6CxPZslz9CIXIjzwW/+2klaKUpZ2uluL7kU56uWpQPtNcc4vB5xG6Zj5bvrl07xfmHlzqpWKWcygHXYSLA7L3FoxwvVw/V9jWg8+cms5E9dpSUX5Tbqr/6GBNsn+NdDFK2JgYnUe3ZqOa5xjHy8c+XsniTpq96eZsGsfynsMtcb1mOtpjpnvIYOPOFmfe8qv5tZQ/5SJjS/NedJMxjuY0x3IK3E7Hj3D0CCeNHyI5JNevNoJs7KQrdaidfshrb0g4jR87RdQbAUYgMILEkJkPl0UB3QDqrTjBX7MdYybo5AukLDeE4ZAxaJMS5FMGOpogeQjggGdp2OQCBK0ZJEOe3oTVFwBrHtJy47kRutCtEf4ZGAu59FSKLZD0NKDpDqMqOVzPDW00YKlot/kJhgrtWzGIK28w4qKHTcCCODKw+IipkWouL8BsC6O0QMAoNpeYZyhWktmDA5mfM2i+5V5zK6iK4GAuGr3h66wxXoQKbC/OZdEWsSMQFyc43hP1QN6P
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      labels:
        platformbundle.io/state: release
        platformbundle.io/state-of: gauges
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:part: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
              f:platformbundle.io/state-of: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:16Z"
      name: platformbundle.gauges.22bcb1d10f680a8b9d7fdcfed06b60be-0
      namespace: platformbundle-system
      uid: f8072472-2e1f-49a2-87cc-828ccd455332
    type: platformbundle.io/state
  /registry/secrets/platformbundle-system/platformbundle.gauges.state:
    apiVersion: v1
    data:
      format: MQ==
      ledger: KLUv/WQgBg0cADpFnAskIA1iByemXsGKaIXXvlIqbT9YDgZncBiN0hLasF15iAYABmAaqwC8AK0ALno/o+VKF0dtablK2o+CUZJcQNL5g8IdEO5xlCSNRb7VZslbTPA1xa5TVKSK4XLritrO+WMLPaqkPD7X5Oy9qBaMa6VWEpfIBSThI57nnTRe0TxI/vMIJrF4Gsmi+/as7XeZVUW17788db/I7p9aK2713DVMqtnbh+3jLtY2RUd41SU4iaQ/46SRCDlfi1SKaQ9d5Y5vto721odrZPzUJZIDCix4BFQULxcCimTzyZMGSmDSyKSQSObTLMw3iaQ7xvmEU9JIxhk4JFFZBCSSUEkeKK+gJGk4WDhYJDIgQ0oklyeNfJRXFiaxuKMsidO8wiMepoEgo0hjIQn/cd94gpMoSUwjGXBCmiIqKWh6aDpYkSaSTwD4T+MeJ40soHCeRsKH/+6KBInkJxZ/FEsazh8SmMZCAyQjNMvjJAlpLBYJSWVJnEThmzQAIPmOe8Q3i1dCqfVHX0rdgww5Mb9bVt/8I2sM8gdL8iRKEn/Ae6NYnEeQWB5HIcDIJTE4/cCg/APhE8YlkoxiaQ78cVvrMqRtV38vo9TiSu1U8rjI4SvudYuW13vY4IPtLeJt7hfdanTwtaa2HdxWH716HQjGdqy0vB15OmAsXoOw99Gq89YianEj9zbzeoitJg3T/IEhh1x8+w496vV4oRa5sZZ4FTmWSCY4LiGNdIcM24O9ax3uXh+K2jrUKz1Uiq9PXyIJE0UaKItFQtJ5Gsekkf8QP0bwo8PIYHvtUHNECabnT3WhaRSehgNOkBVpfE2der24nH0re1TLr7FapLE9tI6hK6Ta2t7Gtwrxg2sh++bbvtA6GPM73KV1sO4fCy1Du0xJXOKgcASUQ/TUeusqsq6nF301pI+1wm30Er8VW3dU6d+px9ZramoR8+ukDTp1+P7fggdK6g72cB2RVR/OH1plmhKLGx7BJByEN0CDEjgAT+UVOEVrBqADmG8APsDXYjlUUgCwQjwCF8hWYWW9AMB+APMRwAfaBUG41ywyC5Zh2d89DhZJMMQFAGwCMAkBJKAJ2hrAGw4wIG7l9q1AjdUDSkq+tbUKfRZN7LbOB404GRxIe3RDBetQyQF6IyDby1B5VOiPRTHL2qnAShZjOIMPdxjzTTGPq1CDsg+rIoaLpRcOUqmXKTs=
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:16Z"
      labels:
        platformbundle.io/state: ledger
        platformbundle.io/state-of: gauges
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:format: {}
            f:ledger: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
              f:platformbundle.io/state-of: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:17Z"
      name: platformbundle.gauges.state
      namespace: platformbundle-system
      uid: 78e12b66-6187-456a-8669-06f718e47848
    type: platformbundle.io/state
  /registry/secrets/platformbundle-system/platformbundle.installed.da8b8d3d18c57be61c424c9e897e38bc-0:
    apiVersion: v1
    data:
      part: KLUv/WQ1JzWfACp+8UYr4ARk6g74jjf7VFAAK6LJKtFxJGlpmGyYxFRVPmEC7yKlL0sIxBnMMMOMcYgESwRRBPTpMGhkLqa5b1Fihnp2o9ia+q/yKFENxSG+DUJNLuH4RERW4fSN9K6D1KvclNCV6lmJDZInAxQZBXPWOEr5ThJPOFHmpraTAq5Pvs46HkoWTphysI5zI+cnsNLolK84zd5tqSYeRK06kzm5gi2q5k0CZ3WiZF3Q9VGuWMVP6ET3LOmJHA6rK0o0eeVHnCIlvHOjJURKY+FEloHlrhCt21iMKY7cY4W3IjNawyk6ozb5ejBGt6uCVdHrviyGKvkwJZ6NuEJkub0qNUtllbC4qrLcnsWVnTgEImMMORJjNm1lD2MxfsZRv6xLZZUAL00xcBoldlkxMVzq0T7kSt7yZV3gpKTtshHNWFusoS67ZMoXQrnsAicUtfM6M8qV3qrAjPwG9TV8zkd/aqMh8iGo7yFH+eBfFp4cNVlqMSqr2r0K+9TW7apozhTUpQZNfCkoWQa/KjtFl9JcOWrXv89pichZm1LbUNlY2MvqtghTJs4qtkSWqBFPWI9TDLiyvtzQhK2Gyk1J0FWiRtlhsTVNDiFKi6mspo0tPGWbgB536tgiptUQpdVYDBYx5AIiX2S479s0PwEzKuGB4H0IMRI+EBaDxfevWwYWAgkAPxeDRXx0jy+GH+jDwwPBU+A+cYa+/2/zPPsLC2D2l4GFxfENQkHmDXJ2AmbKrIAhkA2CgWAeCgocBFngaAWPwcuCwyQoOGjZ1HjjpVMgGe05HA6GvhgsnUKE437j3vcQM/HzvAyMfK9ljY2LWRd+IvffRzQ/8XxH+T7oExEQzJ6E74s+5N5aWGT1OLiZxsNK1WGAgm8PpXGgrk3pUq88El8Mlh8qLAOLQmUwkzuMQs12oIY6sJ0ls8xoTVhSp3YxWHr4TSKRDDyED3D0ckp5aAxo6EWEAZHufdxbXxSXgYWFJfQSXxeDhcIf/zsQw0wksDANQAXRRwRQQjHySPDhYrD4hKx7hN57ZAMYLFvk4T0QtG/auJhp2gcZWFhYWDQ/EaD7uAD/wS4b/WKwhP7/LxxgwWDJxKxnou+WgSUSyT4iEvFhgrdYDJbuPbhlYJkSAb6HgEgBJyDBe3DhNxG9lx9gtgxgsDAGi/cefxlYfpdRBEQi2ecCRLyYfbDzogD/gcA9RPuWgfmQ+FCASOa/DxVA77EMLP5weAwEjtYcCBAQNK3g0MiOwGgFfE6DM5+DMxuuFciC2RvvEbrB0OehoADhQdAcBqFB4J6XPBK6l/wv4sNlYJECpIC5GCze94iEXrIMLMyUTDMdR8sQHF/gMAQEmmE6CIdHaownmFpjeB5HFjAHrWA6Dp/94A+aI/tjcPjsThc9L3qG5yAdAgKOcNBkNzTdaTSOMLNHNlmBAeF5DAgZ4/SmcTQ5CRzPs8Nj4M0BgT+NbxAIvOehwhdZBpaCA0GWFUwEA2PIDlnPOpdecx6HOUyeZX4ScAJZwGQEhoKmOXjvmwJtGqYztYJHeubQDQ4Ok22RxWDhHowsA0v3/2dixHssBovnGRgZWEAwEz3vfWD38WVg8R5Ztxgsvsu8ZYABGCwRH8k2cBkgX1rK01WJjW0zQSqEcrWCTXwAB2ihQWdmy8zYETXVvxUorhBfatCEK0sjO9GcKTicxvbvVJZ4VrUW4okV/7KOLdIklrtelhxyizIl4qhta82ILp6RzjOfok4jx+tX9Gv/25i8+3gemAS76gAVefJYuICovf4MNeG09aCy0XikyyToCjFJfvKmMXGlVz4mT5VDWDoZIWcsPXk15LLa4K8MFWfNrMhjhlgKJvOI/QqPulek7AwV8cYg7VrnnhPOjOSqyUl8+pdfT1d5XWsJrLCuv1MZ+4fDUIeNq4ssXSfPKoxgPlaI7rbLi192bPqagko5fJh8AEY9IkZUpRB96awGiuILSjhwnTbXSoNReZScXLZrtoY/LeKxHN8YOQo8VnVFTjtYpk+yt8MNgv//mIJm9viU6kBcKWRam5qgEJ9aw7+ykHZYyHUFRQ4hCx57InGekVQPNMKQ9SioUyw/Wr+suBXJ9A3MVTJlqzBiT+EUjjs5/HA4TJxShzLGUJUWRLlqohGnH1sVrBpctg2Iy9NEcUIksUXxnIDIF5eBRQBfJeIoQxVb0o+ylWWVUHGXTqshSqvBqCpXnK4j65VON4Xjg1U15MpWqJAO6bIy0K9NcqMp1C5r9Is59Kr6QzQmKzJJlowC9tKcI7EI7fpkg1gMhTUG9PHB6stwJFWJRFSlSngGp5dBGQ0xeRiDVWqluloDunLFwORQlJmGFHbkPI57RTNQuUpOLWU7qgFyV7JIeKp3tlIr9wK/bWaUv5/QRuwjoOmq25HVga3UAlvCYmZ0/8Tl6sHWc7DFVM5bFlMHWVH/1unE5rr3aGrK2pqgRP5fVpZNeNw5LclRhieJe+AA7nSpHvJVG55w4G1mDTWMyudutUG8l2ddODgffKlHdVJyQN6OjbOwexZFxHoc0Gxq+1SCMo2uR/exqT3os8EYoOhflg0KRP21FZrDXj4ydtmkkf5/9gJWNiK/09RGdaLMtaiH6chZEmUoBjM8bz+P1cW09azD6XZIZ76mDgHZiSxPXZ1slwbRXCF+VCGKc1O5ilJqKwtt3Y75rdJOInwLgJOC5Atf4OSGnvXEwGkP6Krgpxq3ZZt4uKqCCdnSbLmOmFijm7Om2FW5XjXcJA/tiGJwxvtBdLFOrAA5C9Guqj/j5kc701spNkhVKa4KUGwNmK4YC3ytjcuO3lWVchlkJWYnztLeVZTObMSEbzNxNtNcKWpTJTrGiCmzpd/iIgox5b66riKaK8SDsCzlEBUEwdpi7VnZmw3f0IAxiGLbUFmFFqLxBMkjvxlGGasAKXBElLI6fW+BXLVWaovNVIPYXc961KL/mx9cK+CEUR/sHZHLIJOXNaj9BnqUhM8qyZ034F8r6FqTKmnSEPXpN7bZTcVwek909qsy14DpfbBdh2TjDMoyY6CpMahMjdnrH5X5orJhf8ebiMb+Ju1v0637lScdcqN6dbsrjGzjspU19FyFi3mdrbl6lHxSveWDcOzNsw2mNXDktEK9svhojJu6QqZKlanCGjeKDTvhMBg4K7Il/Fj9G0rdD7aPGZXEnQdxIXo5DF/u1KTIFPRt9TuMMjJ4MUWajpI7Rlwje/FRMhZki3iDKRwUp/MZBLF5kxfx505k3CWmVmXiENHU8L0nBokd9TlyX5Vm7l/r65KSbNJCQAkt5JlDLKNJMKMlPoRnK+/c9FKipcOES1emJodT09idVrHjzoDVPWx6M59ql1VcZ1Hp0ShZ1NR61qhu1eviJmmU9aqEE+EHeO1oe1tTKVv8TEmgyxUsxymoM96y5T1YayaaMz5sTRJoNqlsZcU8oriPA6hVqJA+8q+njGr1uyo5VzVYwvootrszFd0geqQXV3yIbtjIz8qrDjacXdnLO3cIDsqOCaLWwFENtJxWQPfOfDXFg6ttU/hLO2ryFVRXpfxtSEW/V7HJYYbpyrJAwpN63fC7mtHOQmOUMThXFkzACnophQ/pGbqs6rH0wRPh+dEsf0h1oLsj9epzQK6UKDPdEnsOd0fuqtMEwcYnsrIzjMcG4RKUqIzObE/El8F9q8v/Nh/Wfs364OFwMzEZtJeXGWRktAcY5YN+WZbFVM5cbUzUVxyJ95YclJ+x0V7Mfs9qPFoz2A6Rc7cbD0KLX2PWQ+GNHOVOfGBVp5S1MZvBvg4zpOdJc7l9rDFNLZxmNhmQtUZXaLbf6nukXsmXl2xIBa20M3DSuB2yFSq3sXzvl6XOACW/gC5+P5NRuiKbRNTmj7GKaOH5IVqYQLNjd9bB5lGW5fT8Fc2qiTypknaqJptUwjMGZEcEuhX9cydy5JiopOgTUfhXqGq9LP6IQjxdlzyIfshXq1bi48dYhUnSKhPzJle06nuY0SvbQgpr4Jo9sQ6h8CXmaqTtzbPWvvSvUtsyJGeTdxePlBWQQit8Zl+f2keXG//r3srxyKgpQ6VZA/JuniLK8FC4nGgejcyefJMr+dRHT4dDqLLz5FnNhOGNzDS4yVAHIGMddt6LrcuOlFcWSPbaFz/8nBso4SefhylshoIy1l7Flm5d9apCY+COL6h3ra24Fc6744DfmQSmsnn2Ebys23G1wclw/AtjjLLRTdKV07cSSuGoIIWdUWOF2LUbKDnlX1QzoGIr/Yj7GYqhuLI/cR2UYTAc7kr9wrB9+QXIaQqHZI/n0ZuCTqMPg4W/0iX2ZxPn29Aro/Cf0T4ZCOhmEgfbSpZVgxWmGDXvJolvrfAxwmCOfykMNVQGFQ466izbrk2JIJXEKrK7L0c4eDsJOMtTW9cyFIQmHIrt7wYzPbFFlrJJDkYB4urNw0B79eZnbCY0OPKl1Xwd3v1jh9rtiWQowyLX0NBpTYTjcjExsyUsDWptMbveyNc3Msqm/VWBqjkdOcQkWlUUKZjjKxyIfDHo6KvouCrwIX7bKhhCG+oAnI3E7LK6SSoxRVeR8Q4x7mMLBBYILBDoWZgAKhAwHM+0/7/w0BRMAosPeQC479sC4MMPwWsP/vgfuAwQkPhlYGFh8aL/vgfAh+BisHDftwmwRQR032+GZYDAwgKBhcV7X10QECLfHwSWiE/wsnCJ7oDIIpYBhB78BggsoMIXSg8w+wrhMrBofrIwEGHIexn/W5DDXEnk8ahr7NiYUjwUi7GgejRIVsKRde/ssDamU5PnHxPTK12xCzhdNtJf64fo/Wn/VjYgE0RDUOxgFlJvogQPZ7QN4NUPD65k77SQ6xDg5OoBZTCFTsxBvQraDMV1T5v4bsfmVfKJuv6QzUBepetsLEbJksiO6mwiT+jjBET579myHrm1KPGdG+uBk11ApHCPXpTkuTp203CIFMbcptXYKnzCL6ytom91VlyGdCtLucmZokAGg0zGzq7AXuWw6VfyrHSWDKB90jnNWFAuoZKjASU0BWXFdQi2sF6WKGdRKA+bQDNX9coeYoQjkGl8o7xNgsfHUaIUJmcTX2qJ7GkipOAI6HvR5gz5HyGKTO02rWKfGFdOo1CQDYGa3NgkL0Ws54Sxsnqv/XQv/tffFFHYT1ysQvC3SZZ0GM0hMvbqlQZIK7l7olsATLggiCvEnziLUr0dY8OUsqJHNtPP8RRlDnWxBsjpMGfsbWxlRC0G9q83RRsCmwYiyw71K0OTbCxorjAEaazsU7+qRc4YMWHdiNjaNFdR1RixsfUmjnu9qzLlMinjfDcOoR25EVZXEdRUU78qSmeXLLBtrL1V3V2F/88UFFeIKTe0MZn+Ud800aWsHYdNc84mLEdKtZIwuQYT9KRzNhwwr4HrsGK7Wn+vWxtX38aVZIKxq3pZhXvYgyrbMUktNEgcfCQPjbhLsMjKBXPDjjNmwXlZIRmVs8UYMG/Vsz3I0T18XBmQ0SRWoryawAr17yZq6sTeCz4dpTN2KNCfSQPuD+jziPiwCr3Cp30dC8vsOYDqhaO5wvcQi62pJiLpxhhpbWlnwIgXeLqO5VxVIp2/j60DvfA2KTT9kAqpGjvbxN/mykEll0bOh1WqjLG7XOYy3a4rARP4uGiwmLWGOdqqkGdlVGMYdPHuT+yOmjsmpxmZsYzF24MmY7QVW/1Er9TZiOpFNTZZVQ9DQaLk4CYIpzbBGd/sk2r6NnaWUzF9hBJ3jBKZQt9nkbOyKlmH6iqGqHtFlLQKZmrIL8tCOUsD1rxa6dZPWLpNSnIFp2ymspRDIL7UIBFbrzMd6gprKZjl9vpVLaqUObpXZW9ovgf5Y5WHYg8PJUcydkwKEHcCXRt8pJbHxuayRPcUoIwvAxgsoucfny8DBJYpWQZgsEQm/iHxVkEneA8x64+fZe97RCKPrmfOAIGFxmB4DMIP9PwhCb21RL7oRe+FXlPgFoPFgxRxGYh8MQCanwjgQ1hHxg1RWg3xqw6eKDsYm6dD2mkmwdN0ntqcpIzCGwr3hEPym6rOKCuQvWr+BHYiSK8UILqYKa9wrk+RgmH9VgoYgL8gQIJCjFJGO/v0QBYCSH6CQpUAcpAr/AkbkChm14D0tyhYC/CTwdkTdt9QyPwCiU9QqBLYEwMMQQb4E+qRF0wSixkjt1ZyEOHj62w8g7f3pQ1ae00qMQTVAXGEZ23rbIgvGaxvH9Q3LxTAf2De97f/TkFdx1uYWjgu0BZ+AYc3jqoaITw3wOxro0x9OXB4Vtg7PsttxaU8jnmGWa7vjqPPThmKg+rX5EZ3wsJxI1vjaA4iuncEyRMITMFQ6rZTReos+OxgERjwlCLQc2PFI+XSLVB6HjARZOCHOiCAKqgcxxONwA0enA2hkToS4OWYnZeraRRuIw70DcdxoBtmkGyUjUogBCiGNuLAtSgEvJ4gbs7aQPnYCzXEguXRwKRdAiwV7XtDYdTTsDwW6V+PC9WS4WkRJTkMtvSvQPoRP2WTYBtS1gLhGDB5dTCT4SSls87KCeLpXIJxF4+AC8mIFiig4IUxlgdgubXKaFgy+ITRmBR4BqJxNeSgEXPbjczDcwxU1oVl8m1l4x247rewiT061WduHoTlKCTj2gtBYkO3qsDGhQEuqlBchQKADdAzeL9QaAEc05JhyDCYDKlnhqZl54KVodGX/b1MC6zuJLjLzPL5ivxBS3NGSQR8GQA0ClD2KqcrA+ZD4wUa9VJdXXGGQrhQtz1aKPCGFr5m4siDQzI/Y5B9h6vdR0E1BAfzo9EVfJ1VjJegAlsTZ7XUxsZbTXDwJ7FyjvQ=
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      labels:
        platformbundle.io/state: release
        platformbundle.io/state-of: installed
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:part: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
              f:platformbundle.io/state-of: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:18Z"
      name: platformbundle.installed.da8b8d3d18c57be61c424c9e897e38bc-0
      namespace: platformbundle-system
      uid: ba0db298-b2b6-41c6-b260-9f75d00ce6e4
    type: platformbundle.io/state
  /registry/secrets/platformbundle-system/platformbundle.installed.state:
    apiVersion: v1
    data:
      format: MQ==
      ledger: KLUv/WS4DoUyANqDvBQmQE2SNvisom/bYm3DQdv/igh03qvFb2yqdb25tLkpwujYqyqK7gZQAUABOwELDJ0ghiNBPINPeC/F8YNCKfCM4p/YRzRCciBHK0VpQM9gaKBLgKHBMwoPFqMkAvBPIDaRlKIQoLBdiuLv/90KCCwwdELBUIqy2Yw5rUJcr0jxHrTJ96CuxbsOyz+VtxDdExkhpnjwqCY8Xp78weGlaOCAUSZAGBLJgVCKhYUzCmI4koPB4bAAGOWT/YRHlKK8UixXYqRWa8yq0PGGrH2X6ZhKh5r16Dn6b57pp1Qba5ywodYJhQNylAZGORw2YRMJcpRioTTWzZaU/24xbohH9fr009Cj1pfKcKEixJI6pcl3W9enc86XkWMXlAZG8U9IJD4pxSsgEkb5xCccFhi6FGW9rmZvfyN/tXDxtutzrFg7n93szLp9Wz1fKPFKT03KW/UmNVTCRUiKUfoPSSmKWgdxn2I2m4XJhhGmWQjPnDuO16sYZQACFPgERxS4NAjdynK3sddpnGnzkH8mSoj9WpqPvas7IcRMdpt3VOKFu7Bhn8QQYjMspZrVnia3tdnG+vnraIlH9COA7dBaqul/vt8/pVTn3B5D9EWJ1xtRavN/ysbejVdTb6dqi7IVqePZ+pLZpNSg3TTqpGVQOgwtWndAsZDQnh6WFC37pQ73cdPU1P65rwfigPiDbl75jpfYn/zE67OdO4dWmW8VoyAki1CK4n0WmSdme4YP1fB6mt62TPtE1c4USnHQKIg/EqU4CIdSlGNQjFISCMPhEcUovYfkFyxSinJYAw6OhhgEKEZx5IAAeQYLyCh/4HeacCF0Tja3oqN7iRFalQvxTul28/7cbblyFTvHb+1SoU1n8KUomFLic4z9iCVKKnljCE/DVfq+ilE8QRQQpXhg4YGFchQcBVeMYkiUwigJ5BHDIQufUzpqWUqp+UJnrlBzhhgfZ6ZQYjxMCY/K7Wfq6n215aalZ8ZxpVF6yBxHlLsrKUBgMCDwM3CAHIn1I2EXKIrhUJAoBAoQw5FYRCI5Dh6BGI4kORb4FqMcFAyIA839bKkTqe62nlLLl7HcpLS1K6pNXr0U3rM7mT4dlAep016hQpQMfa1Ls5drlHGatr5MY0lTHzOCgwFCMZ5OrSlbiOlRu6V/zFjinqSOSpe50jXOldgppcv7bEuK8aRrttRK/fYNHjPjbKX5e2QWt948TBIShj+CxsvStYWL0qE6q45yolrKsNnisd1lB883Muyoms9L87/WqHa07BZRQGtXNmXNidVSxLjPefRNzIyvnLlSaDXXvszziiwRerLUiDFV7yYjZq0eGZW9ptVJo5Idw7b1OmuR48CQwM+oWwsLZ5QkgdhDKUqzol9Mn3Vi9qnnlVrPkSvregMEQqFL8cAC2z3Zh9G306/OlkKmKpN9Z1KMneVrUXNseXp/IcQqT9OyRYgxy9VYb8/PIGI1fjzNenxzdDHEzmOSbIIASfKIA4SAA+SAAGGIIPFIw5S+7/6o/ZbWNkSrfHFT+MiLTlL4y/sPSrRynXZpE1uPqd3OYVudUqdCc3ts0msa/1smvSc/f/mOfCl8X32ZnrbD6OraSlMbKpTqOj8TP1sIJXJeT6zpLfIdOw01bYeboqOpISLjmsxgZ5r2V5NKG/FqiTgOEjwbCkDoxDJTP6wl/EeNzS7pc8LF3botVraOf3qk6+wPS23VuKX9Ti1bp2qtPalWzGkQQzasVxrFDc1CyZnaQ37BBIaEww+QHA6sv+ushOiU8uTjcSCwIhAQOnbqzRUqS8ufIe3gfAx/2tUPPlMUnpFjAz5x0D/aP8WhRBdgi4BulARlSgbhcSiYPDAfhR/tfhBSE+zGAlsVIgJcvw/MO2Z7ViQCFDQ5DMMhQQNYPzwfw0ftMqALiKRAtm2D9Ljb3VgWb+JNgRYmOJyPw6921rCDZq7zzSEQoza6wHsSHM7HwS/6pgE9PQq/5SvCeWXA4oPzEfCrWpharwxYfHA+gp8ZMIgF/N0pWHxwPoI/2qHVBP4OGBBfuX0WKDwesDz5Jm/lnINmQjalBYFIasF1Bj6RM7pXTk0uBHYeAp8TEDkgAMogWYeydxaeaJNgiPhPNjDD4lGUo8Cia6IVMTQ2uOHRpiUzNzxWAWkidhdLb9yliTJ50w==
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      labels:
        platformbundle.io/state: ledger
        platformbundle.io/state-of: installed
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:format: {}
            f:ledger: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
              f:platformbundle.io/state-of: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:18Z"
      name: platformbundle.installed.state
      namespace: platformbundle-system
      uid: 7007b885-1484-42d3-9da2-b66cb24b6934
    type: platformbundle.io/state
  /registry/secrets/platformbundle-system/platformbundle.upgraded.cb536bcf849696171142ae8d64dc08cd-0:
    apiVersion: v1
    data:
      part: KLUv/WRrJt2fAIqCpUcs0AZgzA7MD00ZDALJG6I1LgdXJgkSmuzuSzrhDjIS5jrl/jbX9IIrvOAKUwKTBFMEXwRcfmrVz2WPDzVGpbAMy9QsNcxYDasPwo3GV3RwN9WDFZbDO8vTmH2brwwVrQ9TY6XKZSDYVCr9dWw3C6/QoiyNpdg4fPiSTTwcQtNsHTwHFj5mFuunFKYQGzRfP4nWIB6uEJ4b06MphJopaXe9y039W6RfQH8X+1/qKXq38/XVYRi8Q1N4H3+egZ5f78eTdkXqPkG6OlLrCY9oaguvYUu3Uju+o2tlZWqsdnoBNhYE9UVZ/Lp9blO2yKUlrk9ubjORbrRvg6FJVvqwqlXKFgKIxpzLKrXTGtbBFKjED6JbGR7uUn6TGxn3KKHYMXDsVn81LcbRhC0KjRblzXZo5HPCVpweEeWMowlbayMF+RErqIMTfFKRxBjlzXYkzrznqAmPZhbP+rGNjdBbvU8zv2GLJa4Q+99umjqy0hpqV1WvuiY2X+l9r5sjT4k79bj7ZI/VSG4Jz5VaeR85c83XGiBn356+jcpVE3dUiyphDe6wk2asLdZdjdyh+TIIcDWptyHNFSIK+aNh7Nu09nGuatCZKxCRSXbGniixveztQc6OsGjrebmyP+5owpZD47ZsukpUj1WLrUl6BBgtprGaNrbwlG0igtyJY4uQ1gEYrQOmgAE/bYDJBxsvkWxZr3gY9YAkdBIEl3CMADMQAdAlU8CAEA7ywU/i9e/wPyShU/ASUH6df8nWNewvLHjYZwQWGJ4gn0N8HChihgQHG+gHSSCdw2OQDgFBwmNwHkcOJGgHKGKNoWm07kRogCB2zIkDmZQPU8BwChOv9U3rJBAQAyVdh3mT3zPsYNNAjPskoNZ/n2S90nXuIvleT0w8D4Mekg/2T+vWAjOAARhsBai5fnUOIFaqDgYKbYMuBwfKsS9c4iEkaUwB8z8FRoAJcaZk1JfhJ7ThiVyydVUlR/LEgu9kI2YKGP5JKpMJ5h0+iGfpUQosLCzEeHAK6NfBBIMJ7yRatz4IMgILC8zXKb0yBcxFg3wJAvhhoIAFWeApgH0iAE6iDdC/x2GWPsDlAyeQR/+YAqY/MA7y9Q6CgZ1EK0ABwxRgYZtAOkhCAYOBGMfAzjECTCaZmAKGdxDPCDCSIoBNA7EsQzyMKUAB0zvIZwSYz2GXASaZJCKASQex73EdFMCHJGg9kkkYgQZC6Z8AJlj//VPwOggjwCQ0UB84EDRNFrnTEwYOBB2CtINBGhyHNwPRwCHMif0ZyJrm6QNOxgl4QxAdbaAZgBIgqOsUyIN3ypdM+scIMHGAOIBkCphOApl8ncIIMI2MjSOfJ8MSnk7wNAMDmUE+CQcoZk0fkJljgKAnEjSHjEA+jyb5oR+yJ3LI8GiSPxzsOtgZoEN8Bga0hEMWucHhj5NpCRKDooMRGBIgyJCANQ93nCeLcuDpGnaADJpzSNAgpzsJA71rn4Jkwggw0JMAaT1iWdScgYF4cJ4EwwCHOCa1ZkA2GgRBUNOfgWZAZlnH4kDCkxATsoQsgRuyhIGn4PA02DZhChitexNGgOGdY9/DU2AKmK5h3kSA8TwM7Hon8TiJxggwHQTjmAKmc1jHFIAABcykT7DNYwoQmvQ0uWIQsUIqtI3a7TjN7v0EhcAdbXrRbhAEgfjXflLq+IeapQrr1Gs1GDc6m/GCOhi1mT8G94YEjf3mtdQkWS7n7czOVl9RJ/U2ELzbiu3WyIv3qw6NInlg2+RvEzkqiubgy5+NaXGF+DGLJlxZOu3EnYyy0I2D3GgKqsBupZaWPn+apxDWuRw0NZul3j2SdZgU9rukxlhEtmV2WVpmvRg4WQO8XMamL61S46MklrvJ8paxqGXsMHU3WjzfIK0Z7GxEEmO9zcZjoKg7z/pNintZeCxKPoKL/uXM3C/tatyfinRqeHNYpDqqAv3cWeAbqdSKQFwt6jdjSjTA6VehQWdJAl9hj7NNTnD5HVz5HN5RqEVJZTvet/QrGqG9Dcv72vcTWsyeS7JzQNlhvqCV6Sh3zHZYtlJ3YsxCrLAoj6tdr8Pazh6RWEuWWpfo85B2mKFlK2e4KY/U2FvWKjJWGxQ1Bs/1T2HVWNoIKWk5lWgbk2Q8W1rIFKkqG2dVpsj+siOLj2hRtG9xdjQFr7mS8oguSzjOvBs6bYhzg5uujRJpOVPKVE5ojsmpGpQ2MIs1yqZWIvG+SBzbsuksc4dHGeOoRiuivpro1OjHVvWqA5/tQeTzNFH8mBFbl+4HmHyQEWAGMIAHwjYyBiXVxjZZJ9mRD7wKm0QdFg1Ts9CEDqu3MsqWRx2Y8mgqkEqYfrwtm9tT5FSnRnTjecvzHDx8JC4BvSY/1fKXlgU7GM0xK554MQw+s+CJEUBERmlHgXtinCdpiR084Rwl+bQ+mpM1eGLSOqrEw6ziCmsfiR+oopEh3BO00SbVmcxXfxLHPXCPiBrFDhgrI3e8sXH42iQs4hpzqq8ohplRPG4f7Fy/nDbaZH6orCqQhU1sxI8B7TW63frRbrKxOo9ilShZjlfxZ89ribJWWIdF4BRbL3fFl1acJiUndyFypryaMQtO7O+hs+WhNUXF/dPEHRDJzEJnI/Q47Ki6V6ps9SZVxkVt3DRbMmevfG1lkhicOupPuoosTaU/QjmV7khW9Mgz7yVfbUG7C8FzPVBJu6Z4cDGQGmUzvmgeR2jksuQOUdnNjmRFZrFObh69LxTjaMJWnLjK3KkQGeNZI9dUpbVUWSmiW1WP0yGlueVffxtnkYerLqv5xL8OFxPrvAqOrLc0e7zY/3aTvyJPgRE8rR2JK4Y3dYLPTdn+dVHHNSxipvBwFIX+quO5mhzbWqmln7gRW1eTRj5RXzEIEJalM1cWP8+fq8kdlkOnlemvEF/yg4+1pdNG6K+kHDdicnY34Rx5nKVZ4sX+t5vmjmzMpB95lDF2IAgCkSOfVmfLjDZOfJ3FzJzX2Ij6qnJdDQAh3LJQVANtMgXoLZ9pzzly7W1SzePWr+IqWby/9BzBJrSBNgfae2iOfHk3cZk3Jaoz0fahkht44jJyyJBUuhmfuxiQ5xeDyw1TgVn4xI6NPNp0OzWSeR6HO5sDXYNQvm4xkw8KQAIZYNLB3n09U/BMAdO9C8gITD4YgKxXJAjQzA0wN1Zl++qgSksh++zUBFbJaDEYL7v56vwuxwVnze2wfJSwYeTo0TowRes0LH+boE2GvepSJrn9dzSeKJJhjhuaeovtRBb31I+9FgHSjSg9FWdXL+rrpEr52riNyFn7Wx54i9SoECQLvdcO6tgRfinGjPm5HPZvkXOTzs6mwC6Qt5iG/GJosLs7jdEwi6jPjO+p8OGwalZUBOhSDXh0lguMI9l3xJc7AWp8uWimiDqE/ZiqYEw1IMilucNulDYGeP+ylFqhj1jywv2bFDVCIxllU4xFjgbC5lxS8/ngf+og4wYFRFjG9G3CdtnNl/okBlmTc8fy1bLntcMOr2j6doscFGdnb7zGsElWBknM28/XQIDIDFOuNkpQ1NdUo4VWZBNa4yu4wWIM5wglNX8Zms5R7ixvqd74rJdHthRPY8mo2xeSGhQeWpar64jvYHCTGpWJ7eZNFanYathfb3Vy5OlqygmK4U39Paa+SDwCe5rrZd+vzV/K09pQcfyrRE2Clm40aW2m1p44LLxmj9SYDfNi0p5aRo0HZK4K6bcXlarhU+uxeH6nXzG8SuVQzL+tq5O7e1FH9hhwluwI5ScFdsjZeCrGFThrZecdt5wRoKcQskNpm7NLNpdcOHbkiVWU5OtbRKqoSZaxSGgH0CWjMs2mfCtlIWkKW2Rj1fMLbA4ixVndltqlsqrkSzWLyEWxSBrhyRsayKpAQ0xTSatAkXF5HOIAIhp0kjQF0LqW7znd8kWp8x7+rc3DoRC80XKUqcmUyBcE0SI+OYJtrEXjrESNUBL//lS/0p5kVKaOL/jUBknlWvxfXdDFdlTq26M7hcqXtxTLFrwVNpobtMEoUINDm7UIx9zCG8pSOUoBXvhjkSqDS/6BEYNsHdVE9EpfY0acWbXdin65E9utCpPjXptaX7vqTKl5iq3L5VzORTHFwFHPdugry/otLpaghjJgaX88cR3c3AOwsRQCrylXh5BTY43s0N6WrwMk3e53vNrcLRDCGVtXH/vvtvir8bjsbAktVc9tVWBKJTPCM6mQ6jKQJ3blNZTB4nW0NQzMM9DyczeRsaU3ttYSOQUrsGJqGA0o8XBz2GP93duvFzqpMPqZYgrvZSEtBcsr+t+SvutRxrqrk/ImrDPkM+PyvcnhvVi4Om1hdsiRbMGf2pxa4L4YVrW2gBpMmW5FRWENf4M3m9gIk4J/ejWO0/xZSWFc0jYIciMbbodGEFjFFGWCyA7bub6LYtOnGIMgVfHM7vPsFkjSKj9im6mpEh5nFTw3ui2xC9VlD6X4sL9G8BzV8riNSDbZq/jSnoH1v8sqr7kIVFJS/dayaYujzZWV1y6fnIsUDV2/treOVxvBUdJVC4GFnwfWB5RaODu06vEWMenbqJNf1MEZD29F76tfdc+Qt5yp0ShV3w7k7ka/vnBsVahmWyoYi34CT7YTCwIWBCwIGGi8hmX/S76D8z8GTjoIgRTA9E8LgJdItgD0T5LQM4gG+RKPERBA6YzAwgLTwf47D0D/PKaA8RLJJoBtMgD3+2ZgBAQsLAhYYHonqUxCwuwcIoCZ9EeHfcy8BtMiGAJ83ZMICGA8BcknQTzsK3yMAJP1yoLAhBFgBiCp8MxRxZb0Z7ZyrB6Vv5QRE41ndtkAnqkI8hey4XvRGryQumJUDkaZeSNkRf08rwdwx9LbvXL0t7XprKJ97YvNbS5sO2/mihc5AjR3XFxc1dm4ZI+/eTUEj9jIo7fz8NiiRRAHGTWu5n6ZmocSieMD46dKcMcgYXkSZwke8UMl+EM1VbEho4oiGAd5a7JOdmjiOtdsUBYSZbjw1ZGiHySuKN6DyyusGghToY1gyxXRkSBWR85GpcJtbZEscOc8mbA9gBP7npRNvC4P2InuLBSNkMBn7nt+oJH7aaaaSht+U3SGJrP/s9Fs0hrwIxUkulgl+qqnrvogDk+bQx2qo2F4ONphOxbbcm8IGhuf5kKgC2Pb7v24rxRyWFHR5R3UaAv+ERVOs8TjccclpphCrKHdnlLf7WmoyqNhKGxNNmhzb1KyDjxMPdmp4iLEIpyjDNL3a7pZt/2M8CXbbFRbaLcvr6JhHFeIHHdn8RbBDj/aajG+X5F1E7WaGaEm4LQc9VUadPcgZ9xtbOOkFuPynANEjjzijhxN8WBBc4WjiGMjzxkjJqwdEFub5mpWjREb227yWse5KlOPSRnnu3mE1dWMnGrijopSySkLbB07d6a3Uthb1c1V+H9MQXGFkHFHU8e5LWbh9bP+Eqs8R6ZRmCe0ufbWXY+kolUb5qZqKph9h9BmxyjELlNvmyOXztz1YMdSvA5LcOl6OXL3NjGPxuuQvlJep7dH28akqahhfvDvTUw3YyzCTBF1fIJ4fw8F/9TBre/Im+frTVyvTJmqoAYzVJQjWJoayc4BjRSZ43d7YhO2eiQtVnQmebiMMq9VsJIx/Q7huadCC64W19lX0Qwhd91vP8dNugMmB7X9RDZgJ/TBD/f+um+RQ3vqsYr9GcHD6uCUah65UW2JiuxsOTyhp2eQPVjqmUuaY5BofNWtnmniAVvOCJM8iEySoo+ufpQrifX5q4nMotHiogj+Nqo5yGNY9VhOmur6XeW45rYmMiNOa/KbHWRFv1nRkKCL9j0wrp6JRZwblfnz9hyW1BL45lsXP6ItiwTmbEWj8nC4p35bXNEvVcJybPcq0LCy1CMQP2YRiG3HGx5xhUX8WSOKs6W+opTacKGty7F2a7SVia+X4+4QqMccXkVvZfi+zy8zDc3+efoe8swI32Fh6anJUnvRWFXeVdentm6OiuZMRTxmkcSXepJlaI7KTvNSmqtG5bjke00BvbUptc6fFMa/pdlnlM1RF8eXwRUatpm6IFxZBzvBO4UI05gCFDBg1yFfYwQEMJLCEKCAmVQ6hNItI7CgoB8dBMQ45GOZwA/QSSCTCYTj2CMgYMExGKCCT+IFgLYgMIJCjGJGO/n0IBYBoz5KoUzATwz4DzPATNh/RCG7BiM/QcFcQJ8YnJmw+Ygi9hdGe4JCmQA9DcN5dEJe8F4YSSw2jNxK6UGCgS9Q8Qxe3JfWZu01p0QbZAfEEZ6wrbNHv2Sovn2MviWQV/DLfLCYrsZTmCRcOUAFb2DCwwdUjdCdGzDqtUGmvlwfPCvjHR/htuJOHsc6E4zBF4aixxkaAGa2X1M2Y2st9BS49j4SsuvhShynoDatBYUNnP4l+hmIDUx4iAxgxBWoybFeMHPlK9B5DMAQysOjFADQFdTG1YRGsAYOno7DDduEDgKgnGT35WIehdmMA3XTsRr4hrgjm12jB/AAioGNOEAtCsGoHqPxeJaNNFbyJSK0ijEjMgXt24+yyKIReCjS+/Np1aS7bwj9+/Xx3F+ymdGGk1hQ+ABIrq6sDZSbA+OANghKJ3gV5xJMglZOkADDguUFKElhkN0BLJeWMioGDEZhNEYFnoFoVM1YacS1nd48PtdgJVxQmG+xGv/AdrEFzZfBUX3o3kEsd0EZ2r8wZBu+uQK+voa4qOJbFQE4HABfKOmDLRDAMCj5RYa9Ykp9ZCYtmgQWQ3geO71uL2JMEtgyP2p1nHMZDxEsNMGE/LZNWxEn6FdjCj+XGWSnITmaMZJ+A8sWDqAaWgfzY9Qn1M48nmvwAdoXoVpzTyvtIzgKGf7qF1U=
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:19Z"
      labels:
        platformbundle.io/state: release
        platformbundle.io/state-of: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:part: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
              f:platformbundle.io/state-of: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:19Z"
      name: platformbundle.upgraded.cb536bcf849696171142ae8d64dc08cd-0
      namespace: platformbundle-system
      uid: 437e46f0-d17a-4423-a576-5080f7ff31d9
    type: platformbundle.io/state
  /registry/secrets/platformbundle-system/platformbundle.upgraded.ff4cfdc230eedb316cffaab00eeedadb-0:
    apiVersion: v1
    data:
      part: KLUv/WQjJ/2VADplWUIr4ARk6g68phN5dBPZItnGmej0RXEqkOr50NdQO2EC7yKlL0sIxBnMMMOMcTkECgQPBBb0pTz7vxIcbUmMfGV7dpGxVoADbMhdLy+NyShhhR9zpiDKqJ8v12Ujqlhvi7ONdjoBJbKKxnHx2a4K2FztcBhoswahmTk0shigrCYR1vjLikFxu9omfzWx6UQtGWGw50S4av/q/sdESnQ/eh0HSMETlMhi7HxVGvVG6gpljKEqLa9C2sVQlReiHELKGENTRDV/tKAoYRSR2QgHVwU+V00f3wLgpCD5gR/gxKTJXApTpLn8sB7gpBDaw0Y0Y22xbrbs4ZTvRjnsAU4oaud1ZpQrvVWBGfkN6mv4nI/+zCiGyIegvocc5YP/sPDkqMlSe1FZ1e5V16e2ao+K5kxBXWbQxJeCkmXwR2Wn6FKaK0ft+vc5LRE5a1NqG3upjV48zsiB/YwrA34/TDgbri4fiLiyvtzQhK2Gyj01XSUq56vF1jQ5hCgtprKaNrbwlG0C2u7UsUVMqyFKq7EYLGLIBUS+yHDfp2V+AmJUwobgfQgxEm4Ii8Hi+9ctAwuBBICfi8Eibt32xfADfXj4f0PwFLhPnKHv/9M8x/7CAoj9ZWBh6YeHE3AEAumnk2Wy4IBwmA1/JlPQOy+QBZIxIBwYAgIChMOh4HCYfT79MTie6YcChoBji8HSKUQ47jXufZuIiZ/nYWDk+wxraFzEuvATuf8+kvmJ57vK90GfiIAg9iR8X/Qh99bCIqvHwc00NitVhwEKrj2VxoF67EqX+vhIfDFYfqiwDCzfbjCIwmXDHq28s8OAH5ihgLFTvXzCf7UYLD38JpEIBh7CDaR4OaU8NAY09CLCgEj3Pu6tL4rLwMLCEnqJr4vBUuHb/w7EEBMJLEwDUEH0EQGVUIxsCT5cDBafgHVb6L0NG8Bg0SKbtyFk36RxEcuyDzKwsLCwZH4iQPdxAf6DHUbxi8ES+v+/cIAFgwUTsY6JvlsGlkgE+4hIxIcJ3mIxWLq3ccvAMiUCfJuASAEnIMHbuPCbiN7LG4gtAxgsjMHive0vA8vvsIqASAT7XICIF7EPdl4U4G8I3EOybxmYm8SHAkQw/32oAHrbMrA8GULPfPfOg9AcmJkxB+cgn2wepIETGAieTmBonolA4BnHH2YBNzh9FjAEWZbN5+Cl9LxkS+he8r+ID5eBRQqQAuZisHjfFgm9ZBlYmCmZZjpOhiE4vsBhCAgyw3QQDo/MGE8ws8bwPI4sYA5ZwXQcPvvBHzJH9sfg8NmdLnpe9AzPQToEBBzhkMluaLrTZBxhYo9ssAIDwvMYEDDG6U3jZHISOJ5jh8fAmwMCfxrfIBB4z0OFL7IMLNxxnM44BwQme7gnkAW9KXg4g/BkXDp8IjCSwB8IeEMwZwHBc3AyrDsM1hBgBIYpPUFjcHAYTIssBgv3YGQZWLrvWJgAKiwGi+cYGBlYQBATPe99YPfxZWDxNqxbDBbfYd4ywAAMloiPYBq4DBAKyurSGhJ0D63EFFhhRcVZBNGK0aZqCqw9tTHbLMac/ZlTZVVYJnvUkU8GzC3Z2zftkV0Kc53d+UoCrgct8pB9+8GU9qFdjNMkzeDSMlxSZrVmcw6TzUXmGJ0ZA5qdUv0K/NKmoBGbcM7aNHI4dd5ZsFkTZTLGxOAtM1XSojtpVCMejB2PtELJIQ77c8mCwYavsGBN6GbCPXK6fADlyrGZCvcDOyzEH1CwlVwC3y7txoZgc3pUodjZTzvKUHHXpqg29HFNIsYTTOCH2tRN5RVCf1d+Y7+MK8SXGcSIIJlkYjxEeDXYBAf4i3qYkYDt7hGH2DZbiQpRrppoxOnHVgW5bBsQl6eJ4oRIYqviOQGRLy4DiwC+qoGjDFVsST/KVpZVQsVdOhsMeQ88UMIqC0g+QD9/4ACrEisNSXt4SR/VJH8qYqVrbUyNvMNG7nqFNlYNUnhI5SyQwtiGVWwm4q4GK7ZH5YUeeX0qLe6QXpkarKA9MAN3V8wMJheTYeWxz4KO4p7IokDuSn20EO2BD0CJ8+8qCz0wpcgdUnR1n0rVPFtn7GtBSldNIGepiu34Mfxgc4jQeteBw2mqcdWxIZx7pF7B9/rW44b6sWq6FmVKugAdL+Uzl+sS1ky0G36mmBzx2mmWmMsU9TRi6vQkodkQsKqNTuvfnOamlLcNuSpOdA1Xk6nHqgcob22a3OqSZXXsJVGu1FdUyLNhnxN5rF8+gg326BHmdEW2Hiv7tK8Zi5vpqvDyoz6hKbDIvppzOouZIuxwMBVqc98fYczU8eixLKtJtzHIa0h4cOfBloEbLdMxJvfV3SPZSYn4I3uIg6q7sxms+dQhmdheiHJ2pLlCQGN3OMZCTfOwd5WDcn5PkKtAkZjunP5ASWHdywoUjOkpse2XGQUn3U5cZUEQrC3WTZfd256FPFy2W96dL+VBjVUgQ3Llz3v7o26/oTKVmdSbjZg4bLL4OfqzL/qjgqasbG8ajAW2TY52prdS9EdVK77NxNlMc6WoTZXo2DY0sjL9FeLP3vhYQ1v2PXFVBIJgbbG2muwQ7arExBUiR46OcgiEdvFi/+tN8kLgYzfQSEkmXFka2ak31oilDbuic4/GDrSLPbJXm4RLVaLMmS9dOWGO98yjZLCwupZiYLINnHCRInkDNVpPw5ni6Tr0WJ0xSDU/lQqcaJ1QEq8MyJcS2bqidlzURobhPzblirrDRg4xZ60z05mnuxGoYTCirgzsWceWKMr0L8mlyKaKu7QSzk+HExlnFihl0HqWok5MT8nR6J6VVFyGaAzjYT9nFsxl1chqKm1J7lmcptCU6SMoTldBevkDgmjbuf4niG6IHUWpGmrTINnUm2vBLkMfYg9m5DhYhoEfq7ooDlsksnUdcwYILDQGw2MQfqDnmyT01hL5ohe9F/pMgVsMFg9WxGUg8sUAZH4igA9hHRk3RGk1xK86eCLqD3bWDap5RXs4EA8CJzRIdXiXQyovyJQoStQVk/Wl2a8nebw2aLQZlLztUt3abEja43LgAL6gyDop2O6dumrCSb0SUf+1xxahkXIyziaPlR18XS+tuZidV/rYgjTbcDfUBzZ2rBR4P/J24mYRdvYr48woiLBGTmyE7fAGyjwhb+OqsBZalDFAiUVTvtEE0bTeO6Fu5QA/r0Qw7iyEOshM5WkKS9MoT9C5ESLGnKMzTvuIMRqzD0r9Qb/FVO3YNXIwWTIOYHTlBGcV9bjkmjfgr7D8yMb8qFZ/3PofV62P3mxmW7vpuMrrZi9L1PMWHGBNRFnhPSutU4zRon7Qb2VlxXZUiDUj0oYokyclsYSa/bIjI2JlpR+tqY7xwTaNAvSxt1U4Fv9hMbZnsazoDOpmC5QsKv/MUCV2gYnLLqS4CqCCM5VhgH2smIi0JCKCGhcRphh0tTtT0azAnElXadOYJWjGQIrk8CzHpZpxBT0EQ2Oqg8lhnRm7iZJX7O+jJ8LMIzkkOHJon8nEh7NhvfwCaZdUDc724RirT42Y4V6XlkeRuKV1mQVKTHKS/sABlrQhmPMptoS7Pfz0db4mm3KUud/pToxuApRWGP1s8TkvdYl9kML607w02mBLjG6lQPvFZ6yDLauk0yt9zBlclHETY1GezVJsahcOgwtYjopMXAZlrL0aUZOIxGTFVE/cfJ5wt5qETVGyDat7NDUYgmhW4Kl0q45VXlLWPRyiEkH0TlPwKSsyQ5Nsc3WXEyM+Vk7rPrH/saVUY5YhxVbICUzusZEQLUfIZ6YmeittrLwKuZJ/T4FoRnE0RYET21RNpazMlQSpRlNkax1tk7+l9NkthViSSOINSjpRb9ZQCqwiJZ+flBmssObDXZbC8EV/5HBqrvA3lbK7jHF52eS3on/uRO2s1x9amjgbyVI2ag1GEaVsYccq9c8bteuMKRlglzLR4szYjwtQOstw4Wz8Mv9Ushrw1wr6CEklsN2pA8q3sjXhm8xdTWUupXnVIUfYpcjcQNSSlIc5LIMxSkd9E2fQ/t7B30p0LodVQi+e7cKgIiugYUyDkwoCmxxl6vWMKG1LDk3RtgElrBB1FvOkJjmBKfqkmAKdOQqxmC1xyFHORBpL8L8sUDugjLVXsVX066nNZcZE9gyNV7NzDws2DVKwP0wMJdGibKxUN527HjvRC2gJffATN9qNNU1dJSykH3bmTtTsb8trcjQmQRDNfclOIg7RGGR1mB4XqF0LAz3vUMxtxfjqkd554oUWcW8naq4/w6LlqNREpo+UD/1iDR/vz1IGmQILBBYILBAgYDiOZf9/4aH5HxMj3lYwCSw+5AHgvk8LgA8/BJ9tfPsfuAwQkPhlYGFh8aL/vgfAh+BisHDfpwmgRQR032uGZYDAwgKBhcV7X10QECLfNwJLxCd4WLhEd0BkEcsAQg9+AwQWUOELpQ3EvkK4DCyZnywMREY+Vl8n/qyu6Wc76etg/wtCmcu4IFuhS54Z0GBUlKxIHqmE1myF2vDJ7jAPmhxBJTUTmGuCrrcgtjoKqR2lsyBT5KsjO8LhfOVEfNM6TcFYi7lDcJajpk8tro9emWBvf67S5myExgpBmQZkJzKHN1XT5yWJHRaKVhVpUr3qA3N/vBulu5pNXGfS1fhzD7mcIeCkUcFfW+C/KGBXbdqntmla29GdsXXPWr4M+Lm2NFMMOEsgRymATZUPxhqKtAd03qrLzAFKlgEnsmRLGtfHxVh4nVlArq1xlvggvJWj/SfdD5bLEhN1TE3yyOYO/qhTssxj9/LPjVXge5nC4fhnO+54GEbeEo4mdxVVUg7NQxxUjho55Jo8CDteDZ8RV6+dwC7UWNEq/Jjv1fRnINW8+5KdeDZCTd5oMxxC75ZcV9XqS1ruwijFkoQEdoGV45pwhchyexb3rkuVuZp+e/BzpXCJN0Bd9fTQB3X2udB+xBl7G1sZUYtx/etN0YbApoHIskP9kaFJNhY0VxiCYG2xbqzsU39Ui5wxYsK6EbG1aa6iqjFiY+tNHPd6V2XKYVLG+WocQjtyI6yuIqippv6oKJ1dssC2sdHO9FYKe6u6uwr/jykorhBTbghS6OnZssLU6fojCkPNdraCktrDerXhIJhQF5SzqNjdyAS5Bk4yHP9akpNVRnNr1asihfQsbtjBfo2hmR2bs0h+YFHzsAJUZ4aOVjQ7PHWcab/aMECRMaixge3YgDyclvZXFM7wy2Gszs4MQZEU1Wb9tISjsTLv3FgWSmAITVAh1laLzG0cfOWkbQIa76POSwE2mUE5BJgTeX/OVxbjpbAlJRG13lb7ykTaFdxdGPxXQdFaEmEqM+H8REZ2DoDkOek4YzXvpnsdumRVbIehnB3a4XYFTMgQfbyoPC0tZ4p7pDtZBRdBTn9fV4fTzdiRMfkYDNGY2kQj1djzIiZIJjp6e19SVx07Q83eQBDM0OUVmbpifDpzPoxJbHPt2tXF/pR1Ok+hdJgkelDjYsTog+gMSudBqsgJ7VqbxlUdRH01PfCjetmK+hKhsYGwj3uYkbWUQ4jYep3pUFdYxI8qRHG2lKsopXZcaOt2zG+VdhLhC2a5vf6oFlXCHN2rsjc034OEiDMlDjdnJYX0kUJ0g3WX069q9rI2GxtL+N89BQjjywAGi+j57fNlgMAyJcsADJbIxG8SbxV0greJWN8+lr0vgMEgUEKQKSuaAfn0IBYBo75MoU7Ajwz4zxlgT9h/QiFLg5FfpmAvoI8GZ0/YfEIR64XRXqZQJ0CPhmFPmCdeGAkuNgzcSqlBgoEvrOEMHtw3bc7Sa05BNugOiEN4yDadvXCSoXrsK/p44f/8gLzZX/0zxXQdW2Fr4bgAWPAFEt5xRpWE7owBWh8bZOrLZYOzIt7lE9ws7uTgWOeDubrAKHr3ynYMgqZHa5Q2pX0gdleiFbhxgMlBYgScCGGCusyn5sYyx8yVqwDnMQAilgEdlgMAoaByXE50BG1gcDEcDdKpACfH7LBczKJIG3EAb3LsBtyQgssm2PQBQIBiYzMOTqtDgOsRhMtRGyaPZZeGWKg8GtiilwBDUckwUNNATQM1DJQ7SlEqztRneSzO1fuiMdXfTUzjxp2cSjw+8//r/7m+y1YmG0x+ASEDGLk6kNVwguJZXv0E6XRo5QwFJCxYoIB/JwyxH8ByaSOjYMVgEkZjTMgZiObVjI1GzG0jMh6bb3DyLijKFxWNf2C52ILmy+C4PnB/EMtNRIYVL/yoDdtAQYy7hrer4vALBQAboGft+OIgBTAMS36RYa+YUI8MTau+BRsjox/Le5YuMPqR0Cozyear8Qcd7QxSCPRgQM8+MIm2mK6Mlw9tF2jEqzp6xBEq4UEo9mShQJtV+JrEPQ8NyNz8QfQONzu5gmoIDuZHoyv4OvsYr0EFtC+OaqmNjbea4OBPqn+M0g==
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/state: release
        platformbundle.io/state-of: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:part: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
              f:platformbundle.io/state-of: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:17Z"
      name: platformbundle.upgraded.ff4cfdc230eedb316cffaab00eeedadb-0
      namespace: platformbundle-system
      uid: b52e5f45-90ea-441f-af04-561533812d34
    type: platformbundle.io/state
  /registry/secrets/platformbundle-system/platformbundle.upgraded.state:
    apiVersion: v1
    data:
      format: MQ==
      ledger: KLUv/WTkDt0yAJqDvBQmIE2adiLZ0Pif/78yZyOa3ecifccMxmxQtvZSkqJ0ND9DgAGAjQlQAUYBNwGf8F6MdIRCMQwp/ov9RCMoEkOyilEaUIcoRMwloPDAOxAaFqQsAvBfJHahODAsggD9CAQUtotR/P2/WwGBBYdeKBzS8y8+52nHS/tQnmWGifc98biiJT/sxlMt2SFkjNJTXvkHFX+QeDEaOICUCRKHhSJBKMbCAiLFcEgUCQMEYgHw900cIBQKUl6xn/CJYpSF6hUlRDY3vxSlV6rRuWOMo9pxtcY+lRHz1bAnx2SmFVUtpRYKCENSGiAFgdiEXSgMSTEWSvuhtTOlGlG+SknVYT+LmVUpM1dJpTsGaepytv47/mhw9XHRkOyC0gAp/gmLxSuK8QqJBVJ+8QmIBYcuRkG1fVyW66vT5W9SaEhZTbL+02fUfpWG5qDPlRrf79W53OQJQYmLoChI6UcoilEWytRLqnZ+GF91GMdzZEJ12LXmtypIGYAABT7BDQpcGgRr8Yl+BNZg+638TYc2jZ8z+Sd5zTrnM8ikKT1PSSVXzqhRl+q91WcZldYJdy1NT0dKyIdvOkdbr0Od9z9td4Cx0KgW3Rrf1HtD6fie60JVRKxJApH4A0OyVKtBbzv0RMqc/8Ot5pSpay1IQVAsQjEK0rOUWs9Z6vhG6jD7c6BRPRCug2lLoRiGSEl8siiGISCKUY5BQUpZJA6ITxSk9CIUv2ANxSiINeAgWYaDAAUpbkggMDyDBYOUP+BUaHG7cytEJhmUOs/kc9/itfDNzy618uCuY8dG/3f5n6qmFwqHYhQGX4zyJ+UjXj3H0y37dJeUz5k2Pb0FKa4wKCSK8cDCAwvFFJiCK0g5LIqBlIXhDQfEgkMrDIdEkXgGxTDDS0pAOsNoyG3VtPMxQqncacjWzGF1mJavz05cfbXo72y2ci95nTMWLsliPUnYBYxySBQoEgQKDIdksYmFIjn4hOGQKBTJAt+CFITCIXHAyzBS6Jd9KBkbZOcrFVpTKPug/JSMdo3Kz601X1RpUTLJoGo1+r0WLuphrHyo93PYOXQks61cPPwRJAwSvYwdGs304zuHP5Ez50Gm6owS3kqE8KBjLJNCk+a8SuOD2leXas2T+5nOYVTVkeacY2/tkdr0DB1FwuLgj+Dy6EHJh3snrXOFsN+kpA7ZZbZK9e/otv24s/ZAtHPkpkE3yaCQUlovhBbbKXOb2Oi6vywhVMZ4o9FHfFJyx19+Gi3ndTPn2mAqykeK2rgfnj4dl+ocqUcdeLa2kA3JwSEh8Rx71HrLqHf6P25+D/U5PVTLlWgOomO0lae+zZ7rPYTYuZVaxIp1j2Ozx646R6LeY/WsSsMkC+zr/2/Gu2s1OsP+bwbbV5+1FAqHhMEnEMVYOKQoFolFJGs/yNMvnjs9pJA6aTUjk9wNEgmFLsYD27fG0XadXVFaq+3oYoR5Z/gNGz+IDmq1uq4MNSOi/TpDiMt0WsrKJMODVatDKT6Hc+NxDp9dPO+GLwYzevt1iS/19aJPXJf0nPMpVgepakauzNwqel6KE66q6WRszp41ujd69khefLShc+gaPrJR5kp8EglCgudDAQi9WLZM9chXauMt1JpLqZ8xrnTH8rgym7j6GPTGzMwrTaeHi91uvX+3yjzrD9PLxzJ6jjf1w+hvuk/DL5jgkID4ARQIxHJjXssqmabUiK1oFypGiz1bpXp3RmrpkXk/p6vNnEenqKv21Bt0UnayQ+2lQ51KxyveNr1SAYLDAYGfgQNDdyCwIhCQsuoA3Gv0BW+nm6mbKziU1jbS4GkH5xv4g6+kuVCiCIDGTwCBHHCbGVynoSxx2D/ej+JuIFIPcAyFsH7cwfkI+EmBCBA4dxa4Z2QBcP3gfBDDPglaISPgIEBCYFqyQfq4zeVY5i7iYf3eO96P4t7TGdxowS9pA/GH52PwS76mCfgpAOdDueBgR9jDM0L4ywDiw/Ox8EsaTJW/DCD+JBCiwk3jgQF4VcDdx4LFB+cj+NPuzCbuSBAG+Mrlr8Dg8bAwzU5yzDHNZyKwqagRaOQUVGfgj+DDWsqJ9YXAzocID6cSxQySdShriYUltdmPmDEiz8APRqTgN4BC2AHHA0/w4+Ga8Y/VHC90WuSVqxt82X1ZxsYNj4zdolXAVMTuTOmFOxoHZ912
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/state: ledger
        platformbundle.io/state-of: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            .: {}
            f:format: {}
            f:ledger: {}
          f:metadata:
            f:labels:
              .: {}
              f:platformbundle.io/state: {}
              f:platformbundle.io/state-of: {}
          f:type: {}
        manager: platformbundle
        operation: Update
        time: "2026-12-29T13:29:19Z"
      name: platformbundle.upgraded.state
      namespace: platformbundle-system
      uid: 0315976d-cfd3-4a43-af10-b8ba79a37754
    type: platformbundle.io/state
  /registry/secrets/upgraded/filled:
    apiVersion: v1
    data:
      token: ""
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:token: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: filled
      namespace: upgraded
      uid: 2059a47a-ac65-49aa-a3b1-a7b9b6a99cb6
    type: Opaque
  /registry/secrets/upgraded/login:
    apiVersion: v1
    data:
      password: U0RJTUxsVjVwQnhod054WDl4YW01MVUz
      url: cG9zdGdyZXM6Ly9hcHA6U0RJTUxsVjVwQnhod054WDl4YW01MVUzQGRiL3NlY29uZA==
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:password: {}
            f:url: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:19Z"
      name: login
      namespace: upgraded
      uid: b2f0a012-9475-4951-8e8d-dd3c676e5675
    type: Opaque
  /registry/secrets/upgraded/unfilled:
    apiVersion: v1
    data:
      token: ""
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:token: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: unfilled
      namespace: upgraded
      uid: 83d235ad-dd35-4022-af41-dca16dee959c
    type: Opaque
  /registry/secrets/upgraded/web-tls:
    apiVersion: v1
    data:
      tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSURNakNDQWhxZ0F3SUJBZ0lRQVppRWxCeE16RkVpZDB5aVZobCtQVEFOQmdrcWhraUc5dzBCQVFzRkFEQU8KTVF3d0NnWURWUVFERXdOaGNIQXdJQmNOTWpZeE1qSTVNVE15T1RFNVdoZ1BNakV5TmpFeU1EVXhNekk1TVRsYQpNQnN4R1RBWEJnTlZCQU1URUhkbFlpNTFjR2R5WVdSbFpDNXpkbU13Z2dFaU1BMEdDU3FHU0liM0RRRUJBUVVBCkE0SUJEd0F3Z2dFS0FvSUJBUUREQlNhR3A3UFo0eUVOV2lvTm54QTBLdGFua3ROcnNwbmdUWi8xVGNNQzk1RGcKOTZBTGs2T2V5NU1WYjhvZmlhNlIvYWttR2tIWnNaWEw1RTBZdnNwTGZ4TzhMWjdsWW13NW9JeW1wZGp5ZWlEWAprUlpHcXk4K3NkTVZneHpFTlZITktyejhlN2VnenZGMVNPMW5JOVdiNUpicWorNkc4UzJuMlN0bEgzaXp6SVFWCm5DRGl6UmhHS2xMSzYzbThXTk1FN2ttbmNGR2J6WWw4Qkhrb0FkSnd3SHU5Q2ZteHlOOU9rQzNaVzNxcExKRHQKczk5bmlNSFl1dVRnUmppbjN3ZFZBd0R3UEdxaHE4dTAydk9KYmlKZFNoKzVKTDd4d1F5RWs3NDJpbmJndTVXcgpWL2F4WDRPdk1lZURGNUNrNTg2MEhZYjVVeFVkSktHb2F4NHIxditqQWdNQkFBR2pmVEI3TUE0R0ExVWREd0VCCi93UUVBd0lGb0RBZEJnTlZIU1VFRmpBVUJnZ3JCZ0VGQlFjREFRWUlLd1lCQlFVSEF3SXdEQVlEVlIwVEFRSC8KQkFJd0FEQWZCZ05WSFNNRUdEQVdnQlFvMm5ub0I4TXFYYlhvZEdDWEpKQU13WWpPUHpBYkJnTlZIUkVFRkRBUwpnaEIzWldJdWRYQm5jbUZrWldRdWMzWmpNQTBHQ1NxR1NJYjNEUUVCQ3dVQUE0SUJBUUFyZW52V3RxbHVjZ2ZwCnVxYjFjUkcyUVRMc1AyL0JYcGF6NVdCYnFIcTVyTE5jeHVjZFN3MjlFN2xBQWJlMnJtU1JwRTVYRmVxVFZ0RFYKNGhWRVQweWNXUmpzOEFxb1BqTDFleUNHcWgxVWgrZDUxaVNpMVVCYmE1MEJ0S1lHeVpRUFdPRXRHWVBxTEZ5dQp3SG0waFpnS21hR0lSeTBNeFA5U0RsaS9wQ1F5V1hBRE1lNVZLZmpvbE4vQkN3aWdBaGhYUmhOdnVKN0t3UFc0Ckd6TXorWTV1bWFEc2FDeU9VOHF6dG5RRHdQbzdGNXR1aEU2b3c5NFloMmdsU3U1WGpmaEZtMnFFbCtPUEUxbk4KY05HV0VFa3UxS1lVcFl1cktodG5zdXppSkp2WjN3N3BJZmZxZUlFUGFtQ2gvUXFpSVB1RkNzWDFxcE40anBsaQpLVXVsN1haZQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      tls.key: LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQpNSUlFcEFJQkFBS0NBUUVBd3dVbWhxZXoyZU1oRFZvcURaOFFOQ3JXcDVMVGE3S1o0RTJmOVUzREF2ZVE0UGVnCkM1T2puc3VURlcvS0g0bXVrZjJwSmhwQjJiR1Z5K1JOR0w3S1MzOFR2QzJlNVdKc09hQ01wcVhZOG5vZzE1RVcKUnFzdlBySFRGWU1jeERWUnpTcTgvSHUzb003eGRVanRaeVBWbStTVzZvL3VodkV0cDlrclpSOTRzOHlFRlp3Zwo0czBZUmlwU3l1dDV2RmpUQk81SnAzQlJtODJKZkFSNUtBSFNjTUI3dlFuNXNjamZUcEF0MlZ0NnFTeVE3YlBmClo0akIyTHJrNEVZNHA5OEhWUU1BOER4cW9hdkx0TnJ6aVc0aVhVb2Z1U1MrOGNFTWhKTytOb3AyNEx1VnExZjIKc1YrRHJ6SG5neGVRcE9mT3RCMkcrVk1WSFNTaHFHc2VLOWIvb3dJREFRQUJBb0lCQUREOElyU3cvQXB2TkJhagovcXNrT0pBNThHZndCOTNsNHlQRnE3ZVVmRGJMRTErR28zTTA5dVRFa3FIUVRnOUU2STN3RHFRczlUeG1rRTlCCi9hR0pEc3dPMDlpeEJ0ZnNORzMzSjAwV25Gc3ZsUDlBaUwxZ2MwSUdyWlFhTmtnTWNvc2J3Sk9VeWNlQkk0SkgKdXFYdENOTWJCRk5QcXVUSFFLWUg5US8xNno0UjRNdnhZclNWOHBmdEdTckQ1T2FmSWhxRlNGM1FPT2pQbnlkRApWYUNpV21BOTgxNXpPWlZ6UFF5bnMya1ZnOVdHRmpDQ2J2RjlwcG9xeEVkeE5HNi9aUFlJaFYrY3Z6bCsvMUNaCjF3ZzRBTi9hcGdaM1RrVFdmcTFldHJPZDRhU2lzNzBMQTJvU29IcWNaaTZtSFdZMlUxVjV6bzhJNmxyTzV2ekYKVk9VWUJpMENnWUVBenk1SllBY1UvR1IyTzJHblBzMEFyNlhZTkR5amZzdGt2K2JHUHUvd0xRRUZWSUVDTml1WApaK2hBWkx4M2pQZDdtbnMzME5PV1QvUHNRdkNGWDh3Vmp2YkxZTlR5NnhKditSeVRNdnlnTG96YVhpWXVOaWE1CnYvWk8vR2tLT2U3TDdrZGU4M29GUTIrN1VYWXZ5Mm4vUFY3Y3YySUFkc1E3NnNkRFZYTXJuNThDZ1lFQThQbE0KUWlGTFB2Mnhia0trd1dKNGx5dytHMmNxM2dxdUdjcVRzU29va2FOVFhuZUxVaFRkYVMveW5heGFnRy9YQllIYwo4WEdIdnJwK1pWQlQ5elU1MjNDSmcxR2RPdEdBci9YVDJsMVBVc2dCM3g2NTl6TENvYVhFdklxTStucGJFOCt6CmpYK09wcGFWazFuN1AzT1pCWGxvYjI2MTVwQ1FTc1ZnSmM0L2tYMENnWUVBdkNaZjhucGIvNTVJbFVMby9LcDIKRGc0QjIrYVo0Q05jZXI1Y21YbVRWM3VPMktCVVh0ZVZwNEtQUUN5OE1XUHJkMjZoVU45bXFYTnV3NWZrdUF3QwpKQlJTdkx5SFl4NGFYRlFzQmVqUW01WEZGaTE4V0NjeEYzamJZSFVRR1c2WSt1c0wrdmQ4WWpMTkhYekVpT25aCkoyWEgrWEpKMDVJQWpBV3NTNlROSUNjQ2dZRUEwOGhtU3lCenYxSzdvOG9TZnB1S25HSVgyNEdhWFRkSnVBVWcKTkc1MjVUaUR4dHlOcDRBSzc2MWlMMDBRNVJ4bC84TVlhV0o4Q1JaaWk2eERmMXBhRlJBYzZ6ckpVcTVaeVV2bAorMTVTbnRDRlJKRCtvOUVLMllLVkc1Y3hPOXBaUFZvbjFjNHJreUY1SjkzSFFRYlpqOFFhRXdWYi9OMUUwMUlRCnBHbFYyUWtDZ1lCekVjUUI1VW5qQy9PNHVNSXgzMklKVkFBbzFaWnZTa24ydzFURk9yaHh3VWJmd0hlRXY5V0EKMTdjZXFXWkkzbi9NOGxkL1ZlcVVCZmhYVGNsNkFYNnE0Mk10OW9PRTR5WEZ0bDZaRkFWOUdUbjB5OXlkZ1JvTQpUb2FDRlVacncvUXR0eXBzRDBkSXZESmI0Vnl3NkhRY0tUR01QaDN3VkVuS1NLQkZwS2VtOVE9PQotLS0tLUVORCBSU0EgUFJJVkFURSBLRVktLS0tLQo=
    kind: Secret
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            f:tls.crt: {}
            f:tls.key: {}
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:type: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:19Z"
      name: web-tls
      namespace: upgraded
      uid: 460170c8-af1a-4435-9773-485ea5457c9f
    type: kubernetes.io/tls
  /registry/services/specs/edge/declared:
    apiVersion: v1
    kind: Service
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:ports:
              k:{"port":9443,"protocol":"TCP"}:
                .: {}
                f:port: {}
            f:selector: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: declared
      namespace: edge
      uid: e1b219b3-8e64-4a72-9cbe-14118b22a9fb
    spec:
      clusterIP: 127.96.154.235
      clusterIPs:
      - 127.96.154.235
      internalTrafficPolicy: Cluster
      ipFamilies:
      - IPv4
      ipFamilyPolicy: SingleStack
      ports:
      - port: 9443
        protocol: TCP
        targetPort: 9443
      selector:
        app: edge
      sessionAffinity: None
      type: ClusterIP
    status:
      loadBalancer: {}
  /registry/services/specs/edge/requested:
    apiVersion: v1
    kind: Service
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:ports:
              k:{"port":9443,"protocol":"TCP"}:
                .: {}
                f:port: {}
            f:selector: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: requested
      namespace: edge
      uid: 2cd7cae2-8c16-410e-8c0c-812dc2d515a5
    spec:
      clusterIP: 127.96.88.240
      clusterIPs:
      - 127.96.88.240
      internalTrafficPolicy: Cluster
      ipFamilies:
      - IPv4
      ipFamilyPolicy: SingleStack
      ports:
      - port: 9443
        protocol: TCP
        targetPort: 9443
      selector:
        app: edge
      sessionAffinity: None
      type: ClusterIP
    status:
      loadBalancer: {}
  /registry/services/specs/installed/web:
    apiVersion: v1
    kind: Service
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:ports:
              k:{"port":9443,"protocol":"TCP"}:
                .: {}
                f:port: {}
            f:selector: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      name: web
      namespace: installed
      uid: 2e84859f-7daf-4b98-a41a-4177d2943262
    spec:
      clusterIP: 127.96.18.155
      clusterIPs:
      - 127.96.18.155
      internalTrafficPolicy: Cluster
      ipFamilies:
      - IPv4
      ipFamilyPolicy: SingleStack
      ports:
      - port: 9443
        protocol: TCP
        targetPort: 9443
      selector:
        app: web
      sessionAffinity: None
      type: ClusterIP
    status:
      loadBalancer: {}
  /registry/services/specs/upgraded/web:
    apiVersion: v1
    kind: Service
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:spec:
            f:ports:
              k:{"port":9443,"protocol":"TCP"}:
                .: {}
                f:port: {}
            f:selector: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: web
      namespace: upgraded
      uid: 2a5f0bb5-6140-4de9-b7b0-72a2ffce737c
    spec:
      clusterIP: 127.96.226.125
      clusterIPs:
      - 127.96.226.125
      internalTrafficPolicy: Cluster
      ipFamilies:
      - IPv4
      ipFamilyPolicy: SingleStack
      ports:
      - port: 9443
        protocol: TCP
        targetPort: 9443
      selector:
        app: web
      sessionAffinity: None
      type: ClusterIP
    status:
      loadBalancer: {}
  /registry/validatingwebhookconfigurations/declared:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      generation: 1
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: admissionregistration.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:webhooks:
            k:{"name":"edge.example.com"}:
              .: {}
              f:admissionReviewVersions: {}
              f:clientConfig:
                f:caBundle: {}
                f:service:
                  f:name: {}
                  f:namespace: {}
                  f:port: {}
              f:name: {}
              f:rules: {}
              f:sideEffects: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: declared
      uid: 7e8d035b-133d-40d4-b932-5d384e11a52f
    webhooks:
    - admissionReviewVersions:
      - v1
      clientConfig:
        caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJuVENDQVVTZ0F3SUJBZ0lVWXRkYVlRTzJhMHo3aXBNL3FvMlA1K291cHR3d0NnWUlLb1pJemowRUF3SXcKTERFcU1DZ0dBMVVFQXhNaFpXUm5aU0J5YjI5MElESXdNall0TVRJdE1qa2dNVE02TWprNk1UWXVOakV5TUNBWApEVEkyTVRJeU9URXpNalF4TmxvWUR6SXhNall4TWpBMU1UTXlPVEUyV2pBc01Tb3dLQVlEVlFRREV5RmxaR2RsCklISnZiM1FnTWpBeU5pMHhNaTB5T1NBeE16b3lPVG94Tmk0Mk1USXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak8KUFFNQkJ3TkNBQVN5dFE0dlhZT01Yd3BXSGdiYndWaU5qczcrZktRTFhHWUEwQ3psajZyUkVqL2FJMWJlMjhycApMUkpaN3BDYVJTQUo1dzJCL2FBR09WTkNOaWV4T0JBUW8wSXdRREFPQmdOVkhROEJBZjhFQkFNQ0FZWXdEd1lEClZSMFRBUUgvQkFVd0F3RUIvekFkQmdOVkhRNEVGZ1FVNkdHbTcxWVZibC83QVFwQTQ5SFRGZWc0UFgwd0NnWUkKS29aSXpqMEVBd0lEUndBd1JBSWdLcktQOVVqUC85K0xKYU5jMk42SnloMzhRWWwxblRpMjhaOHRqOFpZZkRnQwpJSGJmUTRGU2VaUHVydElqclZBcENQL2dITkxuOE5xdWRKdEpQQWJHTExYNgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
        service:
          name: declared
          namespace: edge
          port: 9443
      failurePolicy: Fail
      matchPolicy: Equivalent
      name: edge.example.com
      namespaceSelector: {}
      objectSelector: {}
      rules:
      - apiGroups:
        - ""
        apiVersions:
        - v1
        operations:
        - CREATE
        resources:
        - limitranges
        scope: '*'
      sideEffects: None
      timeoutSeconds: 10
  /registry/validatingwebhookconfigurations/installed:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      generation: 1
      labels:
        platformbundle.io/bundle: installed
      managedFields:
      - apiVersion: admissionregistration.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:webhooks:
            k:{"name":"web.example.com"}:
              .: {}
              f:admissionReviewVersions: {}
              f:clientConfig:
                f:caBundle: {}
                f:service:
                  f:name: {}
                  f:namespace: {}
                  f:port: {}
              f:name: {}
              f:rules: {}
              f:sideEffects: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:18Z"
      name: installed
      uid: 7aa432d0-3186-472d-9e5f-d7f7de6d89ec
    webhooks:
    - admissionReviewVersions:
      - v1
      clientConfig:
        caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSURDakNDQWZLZ0F3SUJBZ0lSQUxVb09pZXBwTC8wOUVsVy96Ry9zYlV3RFFZSktvWklodmNOQVFFTEJRQXcKRGpFTU1Bb0dBMVVFQXhNRFlYQndNQ0FYRFRJMk1USXlPVEV6TWpreE4xb1lEekl4TWpZeE1qQTFNVE15T1RFMwpXakFPTVF3d0NnWURWUVFERXdOaGNIQXdnZ0VpTUEwR0NTcUdTSWIzRFFFQkFRVUFBNElCRHdBd2dnRUtBb0lCCkFRQ2ZycHc0M1hFRDlSdzNnbU40VVBRSXcrN2UzbGtzdWtKQmM5RGNaSktVelBFVDExTDBxd2Q5Smxhd3M1d1oKcDRFcjJkOGtBM29QQ0hLMXNEL1NzdDlQRzRxK1BnZUR2R2VKWk1OcWxTY1lmcXBYYWFaSnBNSW5YbWVtU3IxcgpvTXhFVkVkTmxKNGNrekxGc0FOQVRlU1h5UWNjNjlFWHJhUXF6SUloVWEzQVVYdm9qcEp2dFRWWExLWGs3MWZICnlucW5IWFA1Z2RIOTZJczduRitsclBidU40alFuOUVWMm9pTTRwN3E3ZlNuUDNnMGRvb2p2NUl6TEVPRVdQT1AKSVVMajN0ekI2aUdrT2I0REYvdUxBeG9pcG4rb0JOZzBnUnczanNXYUwvQUZoQUZSdnlWWThHUmk4T1ArRkdwWgpWc1gzNG05SDRkcWh6OWVGdDFZdElWa2hBZ01CQUFHallUQmZNQTRHQTFVZER3RUIvd1FFQXdJQ3BEQWRCZ05WCkhTVUVGakFVQmdnckJnRUZCUWNEQVFZSUt3WUJCUVVIQXdJd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlYKSFE0RUZnUVVrWkpLYTM5aEJUclFVREdHVG14UUdTNGtVU1l3RFFZSktvWklodmNOQVFFTEJRQURnZ0VCQUppTgpqTE9mVzFpLzdXR2tOb250SGhoUjNYTDlYMEJoWllIZFlRTTNaS2w1WUt0eGhLV3BjZjMybkNUU1dtNFZmN2ttClljVVRtelBCcHBtbnVDb0lDRk1uMGxxcng3T0xoL2pEUEtiaXNQV1BwYnMySkFGVnRIYjdkQ0pFWDBLOGFvcFIKWkdwdFAvVWQ1VzlJYkNnUHd1R21jY2pMMVV3VGVSdjVkQ1NhdHRWUXcwczhLS1h1KytOL3ZONVc0MXFncytqZwpnR3VZcGtWZ09SSVdlcFBDUlB1VDRmMm0vSGxIL1NWQnB2ZjlWdE90QnhOZTU1bndkM2ZBQnFOY1FyU2FPNk1pCmkrbmd0QU96dXp4ZE1rcDE3dGI2OUFCbjJjL0RldFlZWjlNNlFxam5qZHdzd2JienJMd2hSOVZZN05DSG4xWFIKSy9HMUZOUWdEcnEvT25BSllKTT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
        service:
          name: web
          namespace: installed
          port: 9443
      failurePolicy: Fail
      matchPolicy: Equivalent
      name: web.example.com
      namespaceSelector: {}
      objectSelector: {}
      rules:
      - apiGroups:
        - ""
        apiVersions:
        - v1
        operations:
        - CREATE
        resources:
        - limitranges
        scope: '*'
      sideEffects: None
      timeoutSeconds: 10
  /registry/validatingwebhookconfigurations/requested:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      creationTimestamp: "2026-12-29T13:29:17Z"
      generation: 1
      labels:
        platformbundle.io/bundle: edge
      managedFields:
      - apiVersion: admissionregistration.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:webhooks:
            k:{"name":"edge.example.com"}:
              .: {}
              f:admissionReviewVersions: {}
              f:clientConfig:
                f:caBundle: {}
                f:service:
                  f:name: {}
                  f:namespace: {}
                  f:port: {}
              f:name: {}
              f:rules: {}
              f:sideEffects: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:17Z"
      name: requested
      uid: 2acdd8e2-f272-4109-8b0a-f544db54033e
    webhooks:
    - admissionReviewVersions:
      - v1
      clientConfig:
        caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJuVENDQVVTZ0F3SUJBZ0lVWXRkYVlRTzJhMHo3aXBNL3FvMlA1K291cHR3d0NnWUlLb1pJemowRUF3SXcKTERFcU1DZ0dBMVVFQXhNaFpXUm5aU0J5YjI5MElESXdNall0TVRJdE1qa2dNVE02TWprNk1UWXVOakV5TUNBWApEVEkyTVRJeU9URXpNalF4TmxvWUR6SXhNall4TWpBMU1UTXlPVEUyV2pBc01Tb3dLQVlEVlFRREV5RmxaR2RsCklISnZiM1FnTWpBeU5pMHhNaTB5T1NBeE16b3lPVG94Tmk0Mk1USXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak8KUFFNQkJ3TkNBQVN5dFE0dlhZT01Yd3BXSGdiYndWaU5qczcrZktRTFhHWUEwQ3psajZyUkVqL2FJMWJlMjhycApMUkpaN3BDYVJTQUo1dzJCL2FBR09WTkNOaWV4T0JBUW8wSXdRREFPQmdOVkhROEJBZjhFQkFNQ0FZWXdEd1lEClZSMFRBUUgvQkFVd0F3RUIvekFkQmdOVkhRNEVGZ1FVNkdHbTcxWVZibC83QVFwQTQ5SFRGZWc0UFgwd0NnWUkKS29aSXpqMEVBd0lEUndBd1JBSWdLcktQOVVqUC85K0xKYU5jMk42SnloMzhRWWwxblRpMjhaOHRqOFpZZkRnQwpJSGJmUTRGU2VaUHVydElqclZBcENQL2dITkxuOE5xdWRKdEpQQWJHTExYNgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
        service:
          name: requested
          namespace: edge
          port: 9443
      failurePolicy: Fail
      matchPolicy: Equivalent
      name: edge.example.com
      namespaceSelector: {}
      objectSelector: {}
      rules:
      - apiGroups:
        - ""
        apiVersions:
        - v1
        operations:
        - CREATE
        resources:
        - limitranges
        scope: '*'
      sideEffects: None
      timeoutSeconds: 10
  /registry/validatingwebhookconfigurations/upgraded:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      creationTimestamp: "2026-12-29T13:29:18Z"
      generation: 2
      labels:
        platformbundle.io/bundle: upgraded
      managedFields:
      - apiVersion: admissionregistration.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:labels:
              f:platformbundle.io/bundle: {}
          f:webhooks:
            k:{"name":"web.example.com"}:
              .: {}
              f:admissionReviewVersions: {}
              f:clientConfig:
                f:caBundle: {}
                f:service:
                  f:name: {}
                  f:namespace: {}
                  f:port: {}
              f:name: {}
              f:rules: {}
              f:sideEffects: {}
        manager: platformbundle
        operation: Apply
        time: "2026-12-29T13:29:19Z"
      name: upgraded
      uid: fc3cab9e-8915-49a9-81a9-08c58463e916
    webhooks:
    - admissionReviewVersions:
      - v1
      clientConfig:
        caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSURDakNDQWZLZ0F3SUJBZ0lSQU9YMVRUcHdKTUdYMmZvbkVFRldaMEl3RFFZSktvWklodmNOQVFFTEJRQXcKRGpFTU1Bb0dBMVVFQXhNRFlYQndNQ0FYRFRJMk1USXlPVEV6TWpreE9Wb1lEekl4TWpZeE1qQTFNVE15T1RFNQpXakFPTVF3d0NnWURWUVFERXdOaGNIQXdnZ0VpTUEwR0NTcUdTSWIzRFFFQkFRVUFBNElCRHdBd2dnRUtBb0lCCkFRQzFuTThXSDQyeHdSZkFkd3gwOHZ3aDIxWjlINTVTUDc1SXpZVlEwOVU0aE5QUUgrcy9GOHVTeHVLbTdESE0KVDNRdWdmNnlYQ2s1UkNaak9mWFhrUjBmS0FSbDNrVkRoQVBlQW5FM1JjL1JPVVhqUEJ5QTQrODA3cGdVeGU5bApEWDd3SVZjMGZQOVg2MFdXNzdCVlRwakFkWXBheWlZZzlLWDZqbDlhMXJqTGh0VlhkenVPbFQrbWdSNUxzMkdkCnlJK1RuRTEvbm5obWw0cG5QRDRsZnlXbHBFL3VjN2xPdFQ4a29QMVJwemJpTVdZVXlSdXFldHgrZUtEdnBHbzIKbTJDTTlLdUc0MWJORW5hWnpMNk1XT0FpaEhZTjVpTGdDanpvR3U5YmVWYjVRZWEyazB0Z2FiekVtN2Q2VzRNcwo5YnhZY2FsVzBFVXpQa1lWVlYzb0hmdnJBZ01CQUFHallUQmZNQTRHQTFVZER3RUIvd1FFQXdJQ3BEQWRCZ05WCkhTVUVGakFVQmdnckJnRUZCUWNEQVFZSUt3WUJCUVVIQXdJd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlYKSFE0RUZnUVVLTnA1NkFmREtsMjE2SFJnbHlTUURNR0l6ajh3RFFZSktvWklodmNOQVFFTEJRQURnZ0VCQUdacwpYZnFxWFh2RGlPVlhnbTJYek14MmdjazI0Q3V5MUpLSG1hZEc4V2huK2gwM25hTW1EZnF2azJHa1dnUk5DbFdwCldIc29ndTBMQzVuQkdrTThhKy9iT250R282eVhaR3Z6c3g4OXN6M3hJUm9rQnJWNk0waTBiQjlqS1h2OElkV1cKeHhkOFN2MVFlTjF6dklmVk8zOHI3eDZqVnpsbGplaEt6RUJsVVZtSGxWZmwwOE13N080WjYxUjRzMU92QzY1dgpvQU16eHBWTUY4MGIvOEY3TDF3V3RJSk9majBQKzRwMWF5dDM5U0dDbU1pSDA3dDQ5UUg0U1ozdWEyeVNmc016CjcxUkg3ZW5jRjdCcTErUkVyOENQUTI0ZE9Pd0pwVEpnRUY2T20rclcwbWhSZlBVYThWS3dqWkprNHVPZVEva3QKQW1IU2cyTUhiTk9BMVdqbnE5OD0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
        service:
          name: web
          namespace: upgraded
          port: 9443
      failurePolicy: Fail
      matchPolicy: Equivalent
      name: web.example.com
      namespaceSelector: {}
      objectSelector: {}
      rules:
      - apiGroups:
        - ""
        apiVersions:
        - v1
        operations:
        - CREATE
        resources:
        - limitranges
        scope: '*'
      sideEffects: None
      timeoutSeconds: 10
