---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    kubernetes.io/ingress.class: edge
  name: backends
  namespace: default
spec:
  defaultBackend:
    service:
      name: fallback
      port:
        number: 8080
  rules:
  - host: shop.example.com
    http:
      paths:
      - backend:
          service:
            name: cart
            port:
              name: http
        path: /cart
        pathType: ImplementationSpecific
      - backend:
          service:
            name: front
            port:
              number: 80
        pathType: ImplementationSpecific
  - host: bare.example.com
  tls:
  - hosts:
    - shop.example.com
    secretName: shop-tls
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: resource
  namespace: default
spec:
  ingressClassName: edge
  rules:
  - http:
      paths:
      - backend:
          resource:
            apiGroup: example.com
            kind: Bucket
            name: assets
        path: /static
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: edge
spec:
  controller: example.com/edge
