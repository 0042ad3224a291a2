apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: {{.Name}}}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: platformbundle.io/v1alpha1, kind: {{.Kind}}}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [namespaces], resourceNames: ["{{.Namespace}}"]}
    - apiGroups: [apiextensions.k8s.io]
      apiVersions: [v1]
      operations: [DELETE]
      resources: [customresourcedefinitions]
      resourceNames: [{{range .CRDs}}{{.}}, {{end}}]
  validations:
  - expression: "false"
    reason: Forbidden
    messageExpression: >-
      'it is kept, as {{.Kind}} ' + params.metadata.name + ' would be lost with its state and CA keys. ' +
      'To remove everything, first delete every {{.Kind}} while the operator runs, or delete this policy'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: {{.Name}}}
spec:
  policyName: {{.Name}}
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
