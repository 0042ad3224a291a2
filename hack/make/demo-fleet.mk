.PHONY: demo-fleet
demo-fleet: build controlplane ## Roll a fleet out to three throw-away clusters, with a bad revision and its fix (KEEP=1 UI=1 TIMEOUT=5m)
	go build -o bin/demo ./hack/demo
	@exec bin/demo -manager bin/manager -fleet -timeout "$(TIMEOUT)" \
		$(if $(filter-out 0 false,$(KEEP)),-keep) $(if $(filter-out 0 false,$(UI)),-ui)
