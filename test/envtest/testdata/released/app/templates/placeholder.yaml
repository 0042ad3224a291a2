apiVersion: v1
kind: Secret
metadata: {name: unfilled}
data: {token: ""}
---
apiVersion: v1
kind: Secret
metadata: {name: filled}
data: {token: ""}
