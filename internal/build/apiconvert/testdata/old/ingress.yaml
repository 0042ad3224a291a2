apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: backends
  namespace: default
  annotations: {kubernetes.io/ingress.class: edge}
spec:
  backend: {serviceName: fallback, servicePort: 8080}
  tls:
  - {hosts: [shop.example.com], secretName: shop-tls}
  rules:
  - host: shop.example.com
    http:
      paths:
      - path: /cart
        backend: {serviceName: cart, servicePort: http}
      - backend: {serviceName: front, servicePort: 80}
  - host: bare.example.com
---
apiVersion: networking.k8s.io/v1beta1
kind: Ingress
metadata: {name: resource, namespace: default}
spec:
  ingressClassName: edge
  rules:
  - http:
      paths:
      - path: /static
        pathType: Prefix
        backend:
          resource: {apiGroup: example.com, kind: Bucket, name: assets}
---
apiVersion: networking.k8s.io/v1beta1
kind: IngressClass
metadata: {name: edge}
spec: {controller: example.com/edge}
