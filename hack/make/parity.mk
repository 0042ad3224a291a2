# Between them: lookup of Helm's marks, hooks, a generated token and certificate, crds/, and a schema's remote $ref.
QUICK_ADDONS := ^(datadog-3|goldilocks|kong|nginx-ingress)

ADDONS ?= $(if $(filter-out 0 false,$(QUICK)),$(QUICK_ADDONS),.)

.PHONY: test-parity
test-parity: controlplane helm ## Compare the corpus's add-on charts with Helm 4 (ADDONS=regexp QUICK=1)
	hack/batch.sh go test -vet=off -count=1 -timeout 0 -v ./test/envtest -ginkgo.v -ginkgo.silence-skips -ginkgo.timeout=2h \
		-ginkgo.label-filter=parity -parity='$(ADDONS)'
