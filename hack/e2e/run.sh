#!/usr/bin/env bash
# Runs test/e2e on a throw-away cluster with a real kubelet. Run it as `make test-e2e`.
set -euo pipefail
cd "$(dirname "$0")/../.."

: "${VERSION:?run make test-e2e}" "${CONTROL_PLANE:?run make test-e2e}"
export OPERATOR_IMAGE=localhost/platformbundle-operator:e2e WIDGETS_IMAGE=localhost/widgets:e2e
export WORK=$PWD/bin/e2e

if [[ -z ${E2E_CLUSTER:-} ]]; then
  E2E_CLUSTER=node
  if docker info >/dev/null 2>&1; then
    E2E_CLUSTER=kind
  fi
fi
case $E2E_CLUSTER in
kind) make "$KIND" ;;
node) hack/e2e/requirements.sh ;;
*)
  echo "E2E_CLUSTER=$E2E_CLUSTER must be kind or node" >&2
  exit 1
  ;;
esac

echo "==> Packaging the chart, and compiling the suite, its add-on and a hub"
rm -rf "$WORK"
mkdir -p "$WORK/logs" "$WORK/widgets"
make --silent dist DIST="$WORK/dist" VERSION="$VERSION" PLATFORMS= >/dev/null
cp "$WORK"/dist/platformbundle-operator-*.tgz "$WORK/chart.tgz"
cp test/e2e/widgets/Dockerfile "$WORK/widgets/"
CGO_ENABLED=0 GOOS=linux go build -o "$WORK/widgets/widgets" ./test/e2e/widgets
go build -ldflags "-X main.version=$VERSION" -o "$WORK/" ./cmd/manager ./cmd/kubectl-bundle
go test -c -vet=off -o "$WORK/e2e.test" ./test/e2e

exec "hack/e2e/$E2E_CLUSTER.sh"
