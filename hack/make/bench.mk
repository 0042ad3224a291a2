HELMFILE_VERSION := 1.5.2
HELMFILE         := bin/tools/helmfile-$(HELMFILE_VERSION)/bin/helmfile

# What is measured runs as it does for users.
bench: GOGC = 100

.PHONY: bench
bench: build controlplane helm $(HELMFILE) ## Compare with Helm and helmfile, and measure scale (ONLY=istio,drift RUNS=3)
	go build -o bin/bench ./hack/bench
	@exec bin/bench -manager bin/manager -helm bin/helm4 -helmfile $(HELMFILE) -charts "$(or $(CORPUS),../shared/corpus)/charts" \
		-only "$(ONLY)" -cgroup "$(CGROUP)" -runs $(or $(RUNS),3)

$(HELMFILE):
	$(call install-program,helmfile,github.com/helmfile/helmfile,$(HELMFILE_VERSION))
