apiVersion: gateway.networking.k8s.io/v1alpha2
kind: GatewayClass
metadata: {name: mesh}
spec:
  controllerName: example.com/gateway-controller
  description: The mesh's gateways
  parametersRef: {group: "", kind: ConfigMap, name: options, namespace: default}
status:
  conditions:
  - {type: Accepted, status: "True", reason: Accepted, message: Handled, observedGeneration: 1, lastTransitionTime: "2023-01-01T00:00:00Z"}
---
apiVersion: gateway.networking.k8s.io/v1beta1
kind: Gateway
metadata: {name: edge, namespace: default}
spec:
  gatewayClassName: mesh
  addresses: [{value: 192.0.2.10}]
  listeners:
  - {name: http, port: 80, protocol: HTTP}
  - name: https
    hostname: "*.example.com"
    port: 443
    protocol: HTTPS
    tls:
      certificateRefs: [{name: wildcard}]
      options: {example.com/ciphers: modern}
    allowedRoutes:
      kinds: [{kind: HTTPRoute}]
      namespaces: {from: Selector, selector: {matchLabels: {exposed: "true"}}}
status:
  addresses: [{type: IPAddress, value: 192.0.2.10}]
  listeners:
  - name: http
    attachedRoutes: 1
    supportedKinds: [{kind: HTTPRoute}]
    conditions:
    - {type: Ready, status: "True", reason: Ready, message: "", lastTransitionTime: "2023-01-01T00:00:00Z"}
---
apiVersion: gateway.networking.k8s.io/v1alpha2
kind: HTTPRoute
metadata: {name: shop, namespace: default}
spec:
  parentRefs: [{name: edge, sectionName: https}]
  hostnames: [shop.example.com]
  rules:
  - matches:
    - path: {value: /api}
      method: GET
      headers: [{name: x-canary, value: "yes"}]
      queryParams: [{name: debug, value: "1"}]
    filters:
    - type: RequestHeaderModifier
      requestHeaderModifier: {add: [{name: x-from, value: edge}], remove: [cookie]}
    - type: RequestMirror
      requestMirror: {backendRef: {name: audit, port: 8080}}
    backendRefs: [{name: api, port: 8080, weight: 90}, {name: api-next, port: 8080, weight: 10}]
  - filters:
    - type: RequestRedirect
      requestRedirect: {scheme: https, statusCode: 301}
status:
  parents:
  - parentRef: {name: edge}
    controllerName: example.com/gateway-controller
    conditions:
    - {type: Accepted, status: "True", reason: Accepted, message: "", lastTransitionTime: "2023-01-01T00:00:00Z"}
---
# Later releases have a rule that a Service reference needs a port.
apiVersion: gateway.networking.k8s.io/v1alpha2
kind: HTTPRoute
metadata: {name: portless, namespace: default}
spec:
  rules:
  - backendRefs: [{name: api}]
---
apiVersion: gateway.networking.k8s.io/v1alpha2
kind: ReferenceGrant
metadata: {name: routes, namespace: default}
spec:
  from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: shop}]
  to: [{group: "", kind: Service, name: api}]
