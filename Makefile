# Needs Go and GNU Make 3.81 or newer. Everything else is installed under bin/ on first use.

.DEFAULT_GOAL := help

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

# As in the image, so that its build, the tests and the linter all share one build cache.
export CGO_ENABLED ?= 0
# The compiler and the tests spend memory to save CPU time. It is no part of the build cache's key.
export GOGC ?= 400

KUBERNETES_VERSION     := 1.34.3
HELM_VERSIONS          := 3.19.0 4.2.0
CONTROLLER_GEN_VERSION := v0.23.0
GOLANGCI_LINT_VERSION  := 2.12.2
KUSTOMIZE_VERSION      := 5.8.1
SETUP_ENVTEST_VERSION  := v0.25.3

# A tool's version is part of its path, so that changing the version installs it again.
CONTROLLER_GEN := bin/tools/controller-gen-$(CONTROLLER_GEN_VERSION)/controller-gen
GOLANGCI_LINT  := bin/tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint
KUSTOMIZE      := bin/tools/kustomize-$(KUSTOMIZE_VERSION)/bin/kustomize
SETUP_ENVTEST  := bin/tools/setup-envtest-$(SETUP_ENVTEST_VERSION)/setup-envtest

BUNDLE_CRD := config/crd/bases/platformbundle.io_platformbundles.yaml
FLEET_CRD  := config/crd/bases/platformbundle.io_platformfleets.yaml
MEMBER_CRD := config/crd/bases/platformbundle.io_platformfleetmembers.yaml
CHART      := charts/platformbundle-operator

BUNDLE  ?= config/samples/demo.yaml
TIMEOUT ?= 5m

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: demo
demo: build controlplane ## Install a bundle on a throw-away control plane (BUNDLE=file CHARTS=dir KEEP=1 UI=1 TIMEOUT=5m)
	go build -o bin/demo ./hack/demo
	@exec bin/demo -manager bin/manager -bundle "$(BUNDLE)" -charts "$(CHARTS)" -timeout "$(TIMEOUT)" \
		$(if $(filter-out 0 false,$(KEEP)),-keep) $(if $(filter-out 0 false,$(UI)),-ui)

# Two builds at once would each compile what they share, so that comes first.
.PHONY: test
test: controlplane helm certmanager compile ## Run the envtest suite, and beside it the fleet suite and the unit tests
	@$(MAKE) --no-print-directory --jobs=2 --keep-going test-envtest test-fleet test-unit

.PHONY: compile
compile:
	hack/batch.sh go list -export -deps -test ./... >/dev/null

# `make lint` vets. Here it would be done again, with other flags and so with no help from the cache.
go-test = hack/batch.sh go test -vet=off -timeout 30m

# Linking a package's tests costs more than running most of them, so Go may reuse a result whose inputs are the same.
# It cannot see the programs that test/ and hack/ build, nor which control plane runs. CI reuses nothing.
reusable = $(if $(CI)$(KUBEBUILDER_ASSETS)$(PKGS),,./controllers/... ./internal/...)
others   = $(filter-out $(shell go list ./test/envtest ./test/fleet $(reusable)),$(shell go list ./...))

.PHONY: test-unit
test-unit: controlplane helm ## Run the unit tests (PKGS=./internal/... TESTFLAGS=-v)
	$(if $(reusable),$(go-test) $(reusable) $(TESTFLAGS))
	$(go-test) -count=1 $(or $(PKGS),$(others)) $(TESTFLAGS)

# Specs spend much of their time waiting, so it takes several processes to keep even two cores busy.
ginkgo = hack/batch.sh go tool ginkgo --vet=off --procs=$(or $(PROCS),$(1)) --timeout=60m --fail-on-empty \
	$(if $(FOCUS),--focus="$(FOCUS)")

.PHONY: test-envtest
test-envtest: controlplane helm certmanager ## Run the envtest suite (PROCS=6 FOCUS=regexp)
	$(call ginkgo,6) ./test/envtest

.PHONY: test-fleet
test-fleet: controlplane helm ## Run the fleet suite, with a hub and three members for each process (PROCS=2 FOCUS=regexp)
	$(call ginkgo,2) ./test/fleet

.PHONY: build
build: ## Build bin/manager and bin/kubectl-bundle
	go build -ldflags "-X main.version=$(VERSION)" -o bin/ ./cmd/manager ./cmd/kubectl-bundle

.PHONY: generate
generate: $(CONTROLLER_GEN) ## Regenerate deep copies, the CRDs, and all that is made from them or from the chart
	"$(CONTROLLER_GEN)" object crd paths=./api/... output:crd:dir=config/crd/bases
	cp $(BUNDLE_CRD) $(CHART)/files/crd.yaml
	cp $(FLEET_CRD) $(CHART)/files/crd-fleets.yaml
	cp $(MEMBER_CRD) $(CHART)/files/crd-fleet-members.yaml
	go run ./hack/dist config
	go run ./hack/apidocs -reference docs/api.md -schemas config/schema $(BUNDLE_CRD) $(FLEET_CRD) $(MEMBER_CRD)

.PHONY: api-baseline
api-baseline: ## At a release, make the CRD the one that later ones must stay compatible with
	cp $(BUNDLE_CRD) test/apicompat/testdata/released.yaml
	echo '{}' >test/apicompat/testdata/reviewed.yaml

.PHONY: verify
verify: $(CONTROLLER_GEN) $(KUSTOMIZE) ## Check generated files, go.mod, kustomizations and formatting, changing nothing
	@CONTROLLER_GEN=$(CONTROLLER_GEN) KUSTOMIZE=$(KUSTOMIZE) hack/verify.sh $(CHECKS)

# The linter's cache holds absolute paths, so one that is shared with another checkout reports that checkout's files.
.PHONY: lint
lint: $(GOLANGCI_LINT) ## Compile, vet and lint all code, tests included
	hack/batch.sh go build -ldflags="-s -w" ./...
	hack/batch.sh go vet ./...
	GOGC=200 GOLANGCI_LINT_CACHE="$(CURDIR)/bin/cache/lint" hack/batch.sh $(GOLANGCI_LINT) run ./...

.PHONY: controlplane
controlplane: ## Put kube-apiserver, etcd and kubectl in bin/controlplane, unless KUBEBUILDER_ASSETS is set
	@KUBERNETES_VERSION=$(KUBERNETES_VERSION) SETUP_ENVTEST=$(SETUP_ENVTEST) hack/controlplane.sh

.PHONY: helm
helm: ## Put the Helm 3 and Helm 4 that the suite compares with in bin/helm3 and bin/helm4
	@hack/helm.sh $(HELM_VERSIONS)

.PHONY: certmanager
certmanager: ## Build the cert-manager that the suite runs, as bin/certmanager
	hack/batch.sh go build -C hack/certmanager -o "$(CURDIR)/bin/certmanager" .

include $(wildcard hack/make/*.mk)

install-tool = GOBIN="$(CURDIR)/$(@D)" go install

# $(call install-program,conda-package,go-package,version) fetches what would take minutes to compile, if it can.
install-program = { command -v micromamba >/dev/null && micromamba create --yes --quiet --prefix "$(abspath $(@D)/..)" \
	--override-channels --channel conda-forge $(1)=$(3); } || $(install-tool) $(2)@v$(3)

$(CONTROLLER_GEN):
	$(install-tool) sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)

$(GOLANGCI_LINT):
	$(call install-program,golangci-lint,github.com/golangci/golangci-lint/v2/cmd/golangci-lint,$(GOLANGCI_LINT_VERSION))

$(KUSTOMIZE):
	$(call install-program,kustomize,sigs.k8s.io/kustomize/kustomize/v5,$(KUSTOMIZE_VERSION))

$(SETUP_ENVTEST):
	$(install-tool) sigs.k8s.io/controller-runtime/tools/setup-envtest@$(SETUP_ENVTEST_VERSION)
