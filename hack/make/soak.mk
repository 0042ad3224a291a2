FROM     ?= 1
SEEDS    ?= 200
BATCH    ?= 10
PATIENCE ?= 5m

# The race detector needs every package compiled again. Inlining and debug information would make that much slower.
RACE_FLAGS := -race -gcflags="all=-l -dwarf=false"

# $(call simulate,race,from,seeds,batch)
define simulate
$(if $(1),CGO_ENABLED=1 go build $(RACE_FLAGS),go build) -ldflags=-w -o bin/simulation/manager ./cmd/manager
go test -vet=off -count=1 -timeout 0 -v -run TestSeeds ./test/simulation -args -manager "$(CURDIR)/bin/simulation/manager" \
	-evidence "$(CURDIR)/bin/simulation" -patience $(PATIENCE) -from $(2) -seeds $(3) -batch $(4)
endef

# This can be done ahead of time.
.PHONY: compile-race
compile-race:
	CGO_ENABLED=1 hack/batch.sh go list $(RACE_FLAGS) -export -deps ./cmd/manager >/dev/null

# Between them, these seeds take every kind of step, which a test checks. They are picked for being short.
.PHONY: test-faults
test-faults: controlplane helm ## Run a few fixed seeds of the fault simulation under the race detector
	$(call simulate,race,343143,4,4)

.PHONY: soak
soak: controlplane helm ## Run many seeds of the fault simulation (FROM=1 SEEDS=200 BATCH=10 RACE=1)
	$(call simulate,$(filter-out 0 false,$(RACE)),$(FROM),$(SEEDS),$(BATCH))
