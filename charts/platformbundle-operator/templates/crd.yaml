{{- if .Values.crds.install }}
{{- /* Helm never upgrades what is in crds/. Deleting a CRD deletes all its objects, so no installer may do so. */}}
{{- range $file := list "crd.yaml" "crd-fleets.yaml" "crd-fleet-members.yaml" }}
{{- $crd := $.Files.Get (print "files/" $file) | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- $_ = set $crd.metadata.annotations "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
{{- $_ = set $crd.metadata.annotations "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
{{- $_ = set $crd.metadata "labels" (omit (include "platformbundle.labels" $ | fromYaml) "app.kubernetes.io/component") }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
