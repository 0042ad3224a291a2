{{- if .Values.admissionPolicy.enabled -}}
{{- $name := include "platformbundle.name" . -}}
{{- $byOperator := printf "request.userInfo.username == 'system:serviceaccount:%s:%s'" .Release.Namespace $name -}}
{{- $byCollector := "request.userInfo.username in ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager']" -}}
{{- /* To impersonate a fleet's ServiceAccount is to have its members' kubeconfigs, so those who only approve have a verb of their own. */ -}}
{{- range $noun, $kind := dict
  "bundle" (dict "suffix" "" "finalizer" "platformbundle.io/uninstall")
  "fleet" (dict "suffix" "-fleets" "finalizer" "platformbundle.io/fleet" "approvers" true) }}
---
# A {{ $noun }} acts with the rights of its ServiceAccount, so only those who may impersonate that ServiceAccount may direct it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}{{ $kind.suffix }}
  labels:
    {{- include "platformbundle.labels" $ | nindent 4 }}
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
      resources: [platform{{ $noun }}s, platform{{ $noun }}s/status]
      scope: Cluster
  variables:
  - name: operator
    expression: "{'namespace': '{{ $.Release.Namespace }}', 'name': '{{ $name }}'}"
  - name: byOperator
    expression: {{ $byOperator }}
  # The collector deletes a {{ $noun }} only for an owner reference, and adding one is guarded.
  - name: collected
    expression: >-
      request.operation == 'DELETE' && has(oldObject.metadata.ownerReferences) &&
      {{ $byCollector }}
  {{- if $kind.approvers }}
  - name: annotations
    expression: "[oldObject.metadata.?annotations.orValue({}), object.metadata.?annotations.orValue({})]"
  - name: approves
    expression: >-
      variables.annotations[0] != variables.annotations[1] && variables.annotations.all(one, one.all(key,
      key == 'platformbundle.io/approve' || variables.annotations.all(other, key in other && other[key] == one[key])))
  {{- end }}
  # What the request does, or nothing if anyone whom RBAC lets through may do it. Annotations approve, roll back and
  # rotate. Status is what approvers and other programs read. Without the finalizer nothing is removed.
  - name: action
    expression: >-
      request.operation == 'CREATE' ? 'create' :
      request.operation == 'DELETE' ? (variables.collected ? '' : 'delete') :
      request.?subResource.orValue('') == 'status' ? (variables.byOperator ? '' : 'change the status of') :
      object.?spec != oldObject.?spec ? 'change the spec of' :
      {{- if $kind.approvers }}
      !variables.approves &&
      {{- end }}
      object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({}) ? 'change the annotations of' :
      object.metadata.?ownerReferences.orValue([]).exists(owner,
      !oldObject.metadata.?ownerReferences.orValue([]).exists(known, known.uid == owner.uid &&
      known.apiVersion == owner.apiVersion && known.kind == owner.kind && known.name == owner.name)) ? 'give an owner to' :
      !variables.byOperator && '{{ $kind.finalizer }}' in oldObject.metadata.?finalizers.orValue([]) &&
      !('{{ $kind.finalizer }}' in object.metadata.?finalizers.orValue([])) ? 'remove the finalizer of' :
      {{ if $kind.approvers }}variables.approves ? 'approve' : {{ end }}''
  {{- range $variable, $object := dict "before" "oldObject" "after" "object" }}
  - name: {{ $variable }}
    expression: >-
      {{ $object }}.?spec.?serviceAccountRef.hasValue() ?
      {'namespace': string({{ $object }}.spec.serviceAccountRef.namespace), 'name': string({{ $object }}.spec.serviceAccountRef.name)} :
      variables.operator
  {{- end }}
  validations:
  {{- range list (list "before" "CREATE" "runs") (list "after" "DELETE" "would run") }}
  {{- $account := print "variables." (index . 0) }}
  - expression: >-
      request.operation == '{{ index . 1 }}' || variables.action == '' ||
      {{- if $kind.approvers }}
      variables.action == 'approve' &&
      authorizer.group('').resource('serviceaccounts').namespace({{ $account }}['namespace'])
      .name({{ $account }}['name']).check('approve').allowed() ||
      {{- end }}
      authorizer.group('').resource('serviceaccounts').namespace({{ $account }}['namespace'])
      .name({{ $account }}['name']).check('impersonate').allowed()
    reason: Forbidden
    message: only those who may impersonate a {{ $noun }}'s service account may write that {{ $noun }}
    messageExpression: >-
      request.userInfo.username + ' may not ' + variables.action + ' this {{ $noun }}: it {{ index . 2 }} as the service account ' +
      {{ $account }}['namespace'] + '/' + {{ $account }}['name'] + ', and they lack the verb ' +
      {{- if $kind.approvers }}
      (variables.action == 'approve' ? 'approve or ' : '') +
      {{- end }}
      'impersonate on that ServiceAccount' +
      ({{ $account }} == variables.operator ? ". It is the operator's own, which a {{ $noun }} with no spec.serviceAccountRef uses" : '')
  {{- end }}
{{- end }}
---
# The hub decides by these records which cluster has had which revision, and for how long.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-fleet-members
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
      resources: [platformfleetmembers]
      scope: Cluster
  validations:
  - expression: >-
      {{ $byOperator }} ||
      {{ $byCollector }} ||
      authorizer.group('').resource('serviceaccounts').namespace('{{ .Release.Namespace }}')
      .name('{{ $name }}').check('impersonate').allowed()
    reason: Forbidden
    message: only the operator, and those who may impersonate it, may write a PlatformFleetMember
{{- range list "" "-fleets" "-fleet-members" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}{{ . }}
  labels:
    {{- include "platformbundle.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}{{ . }}
  validationActions: [Deny]
{{- end }}
{{- end }}
