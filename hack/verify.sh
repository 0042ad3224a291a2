#!/usr/bin/env bash
# Runs the named checks, or all of them, and reports every one that fails. Run it as `make verify`.
# It changes nothing and never asks git, so uncommitted work neither hides a difference nor counts as one.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

: "${CONTROLLER_GEN:?run make verify}" "${KUSTOMIZE:?run make verify}"
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT

check_generated() {
  remedy="run make generate"
  local generator=$PWD/$CONTROLLER_GEN
  mkdir "$scratch/current" &&
    tar -cf - --exclude ./.git --exclude ./bin --exclude ./dist . | tar -xf - -C "$scratch/current" &&
    cp -R "$scratch/current" "$scratch/generated" &&
    rm -f "$scratch"/generated/config/crd/bases/*.yaml "$scratch"/generated/charts/*/files/crd*.yaml &&
    rm -f "$scratch"/generated/config/{rbac/rbac,manager/manager,policy/policy}.yaml &&
    rm -f "$scratch"/generated/config/schema/*.json "$scratch/generated/docs/api.md" &&
    make -s -C "$scratch/generated" generate CONTROLLER_GEN="$generator" &&
    (cd "$scratch" && diff -ru current generated)
}

check_modules() {
  remedy="run go mod tidy, here and in hack/etcd and hack/certmanager"
  go mod tidy -diff && go -C hack/etcd mod tidy -diff && go -C hack/certmanager mod tidy -diff
}

check_kustomize() {
  remedy="fix the kustomization named above"
  "$KUSTOMIZE" build config/default >/dev/null && "$KUSTOMIZE" build config/samples >/dev/null
}

check_format() {
  remedy="run gofmt -s -w on the files named above"
  local unformatted
  unformatted=$(find . -path ./bin -prune -o -name '*.go' -exec gofmt -s -l {} +) || return
  [[ -z $unformatted ]] || { echo "$unformatted" && false; }
}

[[ $# -gt 0 ]] || set -- generated modules kustomize format
status=0
for check; do
  remedy="the checks are generated, modules, kustomize and format"
  if "check_$check"; then
    echo "verify $check: ok"
  else
    echo "verify $check: FAILED: $remedy" >&2
    status=1
  fi
done
exit "$status"
