---
# spec.selector is made from the pod template's labels, which can then no longer change
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: web
    tier: front
  name: extensions-defaults
  namespace: default
spec:
  progressDeadlineSeconds: 2147483647
  revisionHistoryLimit: 2147483647
  selector:
    matchLabels:
      app: web
      tier: front
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 1
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
---
# spec.rollbackTo is dropped, so no rollback is started
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    own: label
  name: extensions-explicit
  namespace: default
spec:
  progressDeadlineSeconds: 60
  replicas: 3
  revisionHistoryLimit: 0
  selector:
    matchLabels:
      app: web
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: web
    tier: front
  name: extensions-recreate
  namespace: default
spec:
  progressDeadlineSeconds: 2147483647
  revisionHistoryLimit: 2147483647
  selector:
    matchLabels:
      app: web
  strategy:
    type: Recreate
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
---
# spec.selector is made from the pod template's labels, which can then no longer change
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: web
    tier: front
  name: v1beta1
  namespace: default
spec:
  revisionHistoryLimit: 2
  selector:
    matchLabels:
      app: web
      tier: front
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: v1beta2
  namespace: default
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
---
# spec.selector is made from the pod template's labels, which can then no longer change
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app: web
    tier: front
  name: extensions-defaults
  namespace: default
spec:
  selector:
    matchLabels:
      app: web
      tier: front
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
  updateStrategy:
    type: OnDelete
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app: web
    tier: front
  name: extensions-rolling
  namespace: default
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
  updateStrategy:
    type: RollingUpdate
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: v1beta2
  namespace: default
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
---
# spec.selector is made from the pod template's labels, which can then no longer change
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  labels:
    app: web
    tier: front
  name: extensions
  namespace: default
spec:
  selector:
    matchLabels:
      app: web
      tier: front
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: v1beta2
  namespace: default
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
---
# spec.selector is made from the pod template's labels, which can then no longer change
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app: web
    tier: front
  name: v1beta1
  namespace: default
spec:
  selector:
    matchLabels:
      app: web
      tier: front
  serviceName: web
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
  updateStrategy:
    type: OnDelete
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: v1beta2
  namespace: default
spec:
  selector:
    matchLabels:
      app: web
  serviceName: web
  template:
    metadata:
      labels:
        app: web
        tier: front
    spec:
      containers:
      - image: example.com/app:1
        name: app
