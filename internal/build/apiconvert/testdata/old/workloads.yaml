apiVersion: extensions/v1beta1
kind: Deployment
metadata: {name: extensions-defaults, namespace: default}
spec:
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: extensions/v1beta1
kind: Deployment
metadata: {name: extensions-explicit, namespace: default, labels: {own: label}}
spec:
  selector: {matchLabels: {app: web}}
  replicas: 3
  revisionHistoryLimit: 0
  progressDeadlineSeconds: 60
  strategy: {rollingUpdate: {maxUnavailable: 0}}
  rollbackTo: {revision: 2}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: extensions/v1beta1
kind: Deployment
metadata: {name: extensions-recreate, namespace: default, labels: {}}
spec:
  selector: {matchLabels: {app: web}}
  strategy: {type: Recreate}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: apps/v1beta1
kind: Deployment
metadata: {name: v1beta1, namespace: default}
spec:
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: apps/v1beta2
kind: Deployment
metadata: {name: v1beta2, namespace: default}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: extensions/v1beta1
kind: DaemonSet
metadata: {name: extensions-defaults, namespace: default}
spec:
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: extensions/v1beta1
kind: DaemonSet
metadata: {name: extensions-rolling, namespace: default}
spec:
  selector: {matchLabels: {app: web}}
  templateGeneration: 4
  updateStrategy: {type: RollingUpdate}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: apps/v1beta2
kind: DaemonSet
metadata: {name: v1beta2, namespace: default}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: extensions/v1beta1
kind: ReplicaSet
metadata: {name: extensions, namespace: default}
spec:
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: apps/v1beta2
kind: ReplicaSet
metadata: {name: v1beta2, namespace: default}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: apps/v1beta1
kind: StatefulSet
metadata: {name: v1beta1, namespace: default}
spec:
  serviceName: web
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
---
apiVersion: apps/v1beta2
kind: StatefulSet
metadata: {name: v1beta2, namespace: default}
spec:
  selector: {matchLabels: {app: web}}
  serviceName: web
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: app, image: "example.com/app:1"}]}
