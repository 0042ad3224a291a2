# Generated from charts/platformbundle-operator by `make generate`. Do not edit.
---
# A bundle acts with the rights of its ServiceAccount, so only those who may impersonate that ServiceAccount may direct it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: platformbundle-operator
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - apiGroups: [platformbundle.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE, DELETE]
      resources: [platformbundles, platformbundles/status]
      scope: Cluster
  variables:
  - name: operator
    expression: "{'namespace': 'platformbundle-system', 'name': 'platformbundle-operator'}"
  - name: byOperator
    expression: request.userInfo.username == 'system:serviceaccount:platformbundle-system:platformbundle-operator'
  # The collector deletes a bundle only for an owner reference, and adding one is guarded.
  - name: collected
    expression: >-
      request.operation == 'DELETE' && has(oldObject.metadata.ownerReferences) &&
      request.userInfo.username in ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager']
  # What the request does, or nothing if anyone whom RBAC lets through may do it. Annotations approve, roll back and
  # rotate. Status is what approvers and other programs read. Without the finalizer nothing is removed.
  - name: action
    expression: >-
      request.operation == 'CREATE' ? 'create' :
      request.operation == 'DELETE' ? (variables.collected ? '' : 'delete') :
      request.?subResource.orValue('') == 'status' ? (variables.byOperator ? '' : 'change the status of') :
      object.?spec != oldObject.?spec ? 'change the spec of' :
      object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({}) ? 'change the annotations of' :
      object.metadata.?ownerReferences.orValue([]).exists(owner,
      !oldObject.metadata.?ownerReferences.orValue([]).exists(known, known.uid == owner.uid &&
      known.apiVersion == owner.apiVersion && known.kind == owner.kind && known.name == owner.name)) ? 'give an owner to' :
      !variables.byOperator && 'platformbundle.io/uninstall' in oldObject.metadata.?finalizers.orValue([]) &&
      !('platformbundle.io/uninstall' in object.metadata.?finalizers.orValue([])) ? 'remove the finalizer of' :
      ''
  - name: after
    expression: >-
      object.?spec.?serviceAccountRef.hasValue() ?
      {'namespace': string(object.spec.serviceAccountRef.namespace), 'name': string(object.spec.serviceAccountRef.name)} :
      variables.operator
  - name: before
    expression: >-
      oldObject.?spec.?serviceAccountRef.hasValue() ?
      {'namespace': string(oldObject.spec.serviceAccountRef.namespace), 'name': string(oldObject.spec.serviceAccountRef.name)} :
      variables.operator
  validations:
  - expression: >-
      request.operation == 'CREATE' || variables.action == '' ||
      authorizer.group('').resource('serviceaccounts').namespace(variables.before['namespace'])
      .name(variables.before['name']).check('impersonate').allowed()
    reason: Forbidden
    message: only those who may impersonate a bundle's service account may write that bundle
    messageExpression: >-
      request.userInfo.username + ' may not ' + variables.action + ' this bundle: it runs as the service account ' +
      variables.before['namespace'] + '/' + variables.before['name'] + ', and they lack the verb ' +
      'impersonate on that ServiceAccount' +
      (variables.before == variables.operator ? ". It is the operator's own, which a bundle with no spec.serviceAccountRef uses" : '')
  - expression: >-
      request.operation == 'DELETE' || variables.action == '' ||
      authorizer.group('').resource('serviceaccounts').namespace(variables.after['namespace'])
      .name(variables.after['name']).check('impersonate').allowed()
    reason: Forbidden
    message: only those who may impersonate a bundle's service account may write that bundle
    messageExpression: >-
      request.userInfo.username + ' may not ' + variables.action + ' this bundle: it would run as the service account ' +
      variables.after['namespace'] + '/' + variables.after['name'] + ', and they lack the verb ' +
      'impersonate on that ServiceAccount' +
      (variables.after == variables.operator ? ". It is the operator's own, which a bundle with no spec.serviceAccountRef uses" : '')
---
# A fleet acts with the rights of its ServiceAccount, so only those who may impersonate that ServiceAccount may direct it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: platformbundle-operator-fleets
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - apiGroups: [platformbundle.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE, DELETE]
      resources: [platformfleets, platformfleets/status]
      scope: Cluster
  variables:
  - name: operator
    expression: "{'namespace': 'platformbundle-system', 'name': 'platformbundle-operator'}"
  - name: byOperator
    expression: request.userInfo.username == 'system:serviceaccount:platformbundle-system:platformbundle-operator'
  # The collector deletes a fleet only for an owner reference, and adding one is guarded.
  - name: collected
    expression: >-
      request.operation == 'DELETE' && has(oldObject.metadata.ownerReferences) &&
      request.userInfo.username in ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager']
  - name: annotations
    expression: "[oldObject.metadata.?annotations.orValue({}), object.metadata.?annotations.orValue({})]"
  - name: approves
    expression: >-
      variables.annotations[0] != variables.annotations[1] && variables.annotations.all(one, one.all(key,
      key == 'platformbundle.io/approve' || variables.annotations.all(other, key in other && other[key] == one[key])))
  # What the request does, or nothing if anyone whom RBAC lets through may do it. Annotations approve, roll back and
  # rotate. Status is what approvers and other programs read. Without the finalizer nothing is removed.
  - name: action
    expression: >-
      request.operation == 'CREATE' ? 'create' :
      request.operation == 'DELETE' ? (variables.collected ? '' : 'delete') :
      request.?subResource.orValue('') == 'status' ? (variables.byOperator ? '' : 'change the status of') :
      object.?spec != oldObject.?spec ? 'change the spec of' :
      !variables.approves &&
      object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({}) ? 'change the annotations of' :
      object.metadata.?ownerReferences.orValue([]).exists(owner,
      !oldObject.metadata.?ownerReferences.orValue([]).exists(known, known.uid == owner.uid &&
      known.apiVersion == owner.apiVersion && known.kind == owner.kind && known.name == owner.name)) ? 'give an owner to' :
      !variables.byOperator && 'platformbundle.io/fleet' in oldObject.metadata.?finalizers.orValue([]) &&
      !('platformbundle.io/fleet' in object.metadata.?finalizers.orValue([])) ? 'remove the finalizer of' :
      variables.approves ? 'approve' : ''
  - name: after
    expression: >-
      object.?spec.?serviceAccountRef.hasValue() ?
      {'namespace': string(object.spec.serviceAccountRef.namespace), 'name': string(object.spec.serviceAccountRef.name)} :
      variables.operator
  - name: before
    expression: >-
      oldObject.?spec.?serviceAccountRef.hasValue() ?
      {'namespace': string(oldObject.spec.serviceAccountRef.namespace), 'name': string(oldObject.spec.serviceAccountRef.name)} :
      variables.operator
  validations:
  - expression: >-
      request.operation == 'CREATE' || variables.action == '' ||
      variables.action == 'approve' &&
      authorizer.group('').resource('serviceaccounts').namespace(variables.before['namespace'])
      .name(variables.before['name']).check('approve').allowed() ||
      authorizer.group('').resource('serviceaccounts').namespace(variables.before['namespace'])
      .name(variables.before['name']).check('impersonate').allowed()
    reason: Forbidden
    message: only those who may impersonate a fleet's service account may write that fleet
    messageExpression: >-
      request.userInfo.username + ' may not ' + variables.action + ' this fleet: it runs as the service account ' +
      variables.before['namespace'] + '/' + variables.before['name'] + ', and they lack the verb ' +
      (variables.action == 'approve' ? 'approve or ' : '') +
      'impersonate on that ServiceAccount' +
      (variables.before == variables.operator ? ". It is the operator's own, which a fleet with no spec.serviceAccountRef uses" : '')
  - expression: >-
      request.operation == 'DELETE' || variables.action == '' ||
      variables.action == 'approve' &&
      authorizer.group('').resource('serviceaccounts').namespace(variables.after['namespace'])
      .name(variables.after['name']).check('approve').allowed() ||
      authorizer.group('').resource('serviceaccounts').namespace(variables.after['namespace'])
      .name(variables.after['name']).check('impersonate').allowed()
    reason: Forbidden
    message: only those who may impersonate a fleet's service account may write that fleet
    messageExpression: >-
      request.userInfo.username + ' may not ' + variables.action + ' this fleet: it would run as the service account ' +
      variables.after['namespace'] + '/' + variables.after['name'] + ', and they lack the verb ' +
      (variables.action == 'approve' ? 'approve or ' : '') +
      'impersonate on that ServiceAccount' +
      (variables.after == variables.operator ? ". It is the operator's own, which a fleet with no spec.serviceAccountRef uses" : '')
---
# The hub decides by these records which cluster has had which revision, and for how long.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: platformbundle-operator-fleet-members
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - apiGroups: [platformbundle.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE, DELETE]
      resources: [platformfleetmembers]
      scope: Cluster
  validations:
  - expression: >-
      request.userInfo.username == 'system:serviceaccount:platformbundle-system:platformbundle-operator' ||
      request.userInfo.username in ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'] ||
      authorizer.group('').resource('serviceaccounts').namespace('platformbundle-system')
      .name('platformbundle-operator').check('impersonate').allowed()
    reason: Forbidden
    message: only the operator, and those who may impersonate it, may write a PlatformFleetMember
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: platformbundle-operator
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
spec:
  policyName: platformbundle-operator
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: platformbundle-operator-fleets
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
spec:
  policyName: platformbundle-operator-fleets
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: platformbundle-operator-fleet-members
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/instance: platformbundle-operator
    app.kubernetes.io/name: platformbundle-operator
    app.kubernetes.io/version: dev
spec:
  policyName: platformbundle-operator-fleet-members
  validationActions: [Deny]
