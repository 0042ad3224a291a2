#!/usr/bin/env bash
# Builds the images, starts a one-node cluster and runs the suite, in the namespaces that node.sh has made.
set -euo pipefail

if [[ $PPID != 1 || -z ${CGROUP:-} ]]; then
  echo "This would mount over the machine's own folders: run make test-e2e." >&2
  exit 1
fi

rig=/run/e2e
logs=$rig/work/logs

# shellcheck source=hack/e2e/isolate.sh
source hack/e2e/isolate.sh
# shellcheck source=hack/e2e/images.sh
source hack/e2e/images.sh
# shellcheck source=hack/e2e/daemons.sh
source hack/e2e/daemons.sh

step() {
  local started=$SECONDS
  echo "==> $1"
  "$2"
  echo "    took $((SECONDS - started))s"
}

isolate_files
isolate_sysctls
isolate_network
export HOME=$rig/home PATH=$rig/bin:$PATH KUBECONFIG=$rig/kubeconfigs/super-admin.conf
printf '#!/bin/sh\nPATH="%s" KUBECONFIG=%s exec bash "$@"\n' "$PATH" "$KUBECONFIG" >$rig/shell
chmod +x $rig/shell

step "Building the images" build_images
step "Starting the cluster" start_cluster

status=0
E2E_DIR=$rig/work E2E_VERSION=$VERSION KUBEBUILDER_ASSETS=$rig/bin env -C test/e2e \
  $rig/work/e2e.test -test.timeout=30m -ginkgo.v -ginkgo.no-color || status=$?
if [[ -n $KEEP ]]; then
  echo "==> The cluster stays up until Ctrl-C."
  sleep infinity
fi
exit "$status"
