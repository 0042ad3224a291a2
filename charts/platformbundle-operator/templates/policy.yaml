{{- if .Values.admissionPolicy.enabled -}}
{{- $name := include "platformbundle.name" . -}}
# A bundle acts with the rights of its ServiceAccount, so only those who may impersonate that ServiceAccount may direct it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "platformbundle.name" . }}
  labels:
    {{- include "platformbundle.labels" . | nindent 4 }}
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
    expression: "{'namespace': '{{ .Release.Namespace }}', 'name': '{{ $name }}'}"
  - name: byOperator
    expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}'
  # The collector deletes a bundle only for an owner reference, and adding one is guarded.
  - name: collected
    expression: >-
      request.operation == 'DELETE' && has(oldObject.metadata.ownerReferences) && request.userInfo.username in
      ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager']
  # What the request does, or nothing if anyone whom RBAC lets through may do it. Annotations approve, roll back and
  # rotate. Status is what approvers and dependent bundles read. Without the finalizer there is no uninstall.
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
      !('platformbundle.io/uninstall' in object.metadata.?finalizers.orValue([])) ? 'remove the finalizer of' : ''
  {{- range $variable, $bundle := dict "before" "oldObject" "after" "object" }}
  - name: {{ $variable }}
    expression: >-
      {{ $bundle }}.?spec.?serviceAccountRef.hasValue() ?
      {'namespace': string({{ $bundle }}.spec.serviceAccountRef.namespace), 'name': string({{ $bundle }}.spec.serviceAccountRef.name)} :
      variables.operator
  {{- end }}
  validations:
  {{- range list (list "before" "CREATE" "runs") (list "after" "DELETE" "would run") }}
  {{- $account := print "variables." (index . 0) }}
  - expression: >-
      request.operation == '{{ index . 1 }}' || variables.action == '' ||
      authorizer.group('').resource('serviceaccounts').namespace({{ $account }}['namespace'])
      .name({{ $account }}['name']).check('impersonate').allowed()
    reason: Forbidden
    message: only those who may impersonate a bundle's service account may write that bundle
    messageExpression: >-
      request.userInfo.username + ' may not ' + variables.action + ' this bundle: it {{ index . 2 }} as the service account ' +
      {{ $account }}['namespace'] + '/' + {{ $account }}['name'] + ', and they lack the verb impersonate on that ServiceAccount' +
      ({{ $account }} == variables.operator ? ". It is the operator's own, which a bundle with no spec.serviceAccountRef uses" : '')
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "platformbundle.name" . }}
  labels:
    {{- include "platformbundle.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
