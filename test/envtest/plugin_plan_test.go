package envtest_test

import (
	"encoding/json"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

var _ = Describe("kubectl bundle plan", func() {
	withImage := func(workload object, tag string) object {
		return workload.with(`spec: {template: {spec: {containers: [{name: main, image: "registry.example.com/app:%s"}]}}}`, tag)
	}
	restarts, restartsNot := HaveField("Restarts", true), HaveField("Restarts", false)

	It("lists exactly what the operator then writes for Istio, from a cluster with no CRD through an upgrade", func() {
		repository := serve(filepath.Join(corpus.Dir(GinkgoT()), "charts")).URL
		useNewCluster()
		istio := func(version string) v1alpha1.PlatformBundleSpec {
			chart := func(name, namespace string) v1alpha1.Component {
				return inNamespace(namespace, fromRepository(name, repository, name, version))
			}
			return v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{
				phase("base", chart("base", "istio-system")), phase("control-plane", chart("istiod", "istio-system")),
				phase("gateways", chart("gateway", "istio-ingress")),
			}}
		}
		b := bundle{objectNamed(v1alpha1.GroupVersion.String(), "PlatformBundle", "mesh")} // It goes with the cluster.
		istiod := deployment("istiod").in("istio-system")
		var first printedPlan
		cluster.whileOperatorIsDown(func() {
			definition := filepath.Join(corpus.RepoRoot(), "config", "crd", "bases")
			kubectl("delete", "--filename", definition)
			first = b.planFor(1, istio("1.29.6"))
			Expect(kubectlBundle("status", b.name()).exitsWith(2).stderr).To(mention("no PlatformBundle API"))
			Expect(kubectlBundle("apply", "-f", "-").reading(b.declaration(istio("1.29.6"))).exitsWith(2).stderr).To(mention("no PlatformBundle API"))
			kubectl("create", "--filename", definition)
			kubectl("wait", "--for=condition=Established", "--filename", definition)
		})
		Expect(first.Changes).To(HaveEach(And(HaveField("Action", "create"), HaveField("Diff", ""))))
		forgetRequests()
		b.submit(istio("1.29.6"))
		b.awaitReady()
		first.expectToBeWritten()

		for _, name := range []string{"istio-validator-istio-system", "istiod-default-validator"} {
			webhook := objectNamed(admissionV1, "ValidatingWebhookConfiguration", name)
			webhook.setInEveryWebhook("pilot-discovery", "clientConfig/caBundle", encode(newRoot().certificate))
			webhook.setInEveryWebhook("pilot-discovery", "failurePolicy", "Fail")
		}
		Expect(b.planFor(0, istio("1.29.6")).Changes).To(BeEmpty())

		upgrade := b.rollOutAsPlanned(istio("1.30.3"))
		Expect(upgrade.Changes).To(ContainElement(planned("update", istiod, restarts, HaveField("Phase", "control-plane"),
			HaveField("Diff", MatchRegexp(`(?s)\n- +(- )?image: \S+:1.29.6\n.*\+ +(- )?image: \S+:1.30.3\n`)))))
		Expect(upgrade.Changes).To(HaveEach(HaveField("Diff", Not(Or(mention("failurePolicy: Ignore"), mention("terminationMessagePath"))))))
		Expect(upgrade.Digest).To(Equal(b.history()[0].Digest))
		Expect(append(first.dryRuns, upgrade.dryRuns...)).To(BeEmpty())
	})

	It("tells what is pruned from what is kept, with the hooks that run and the workloads that restart", func() {
		web, idle, kept := deployment("web"), deployment("idle"), marked(configMap("kept", "a"), keepMark)
		chart := chartOfObjects(job("migrate").asHook("pre-upgrade"), job("first").asHook("post-install"))
		leaving := fromTemplate("leaving", manifests(configMap("dropped", "a"), job("farewell").asHook("pre-delete")))
		b := newBundle()
		p := b.rollOutAsPlanned(specOfComponents(chart, leaving, inline("plain", web, idle, kept, claim())))
		Expect(p.Hooks).To(ConsistOf(HaveField("Name", "first")))

		jobs := startJobLog()
		next := specOfComponents(inMode("b", chart), inline("plain", withImage(web, "2"), idle.with(`spec: {replicas: 2}`), configMap("new", "a")))
		Expect(b.planCall(next).exitsWith(1).stdout).To(mention(
			"Phase main", "* hook     "+job("migrate").String()+" (pre-upgrade of app)", "~ update   "+report().String(), "-  mode: a\n", "+  mode: b\n",
			"- prune    "+configMapNamed("dropped").String(), "Workloads that restart\n  - "+web.String()+"\n\n",
			"1 to create, 3 to update, 1 to prune, 2 to keep, 2 hooks to run, 1 unchanged."))
		p = b.rollOutAsPlanned(next)
		Expect(p.Changes).To(ConsistOf(
			planned("update", report()), planned("update", web, restarts), planned("update", idle, restartsNot),
			planned("create", configMapNamed("new")), planned("prune", configMapNamed("dropped")),
			planned("keep", kept, HaveField("Why", mention("marked keep"))), planned("keep", claim()),
		))
		Expect(jobs.started()).To(HaveExactElements(p.Hooks[0].Name, p.Hooks[1].Name))
		Expect(p.dryRuns).To(BeEmpty())
		Expect(b.planByName(0).Changes).To(BeEmpty())
	})

	It("previews a restart only where the server stores another pod template", func() {
		withPod := func(name, spec string) object { return deployment(name).with(`spec: {template: {spec: %s}}`, spec) }
		same, rooted := withPod("same", `{hostNetwork: false}`), withPod("rooted", `{securityContext: {runAsUser: 0}}`)
		b := install(inline("app", deployment("same"), deployment("rooted")))
		Expect(b.rollOutAsPlanned(specOfComponents(inline("app", same, rooted))).Changes).
			To(ConsistOf(planned("update", same, restartsNot), planned("update", rooted, restarts)))
		Expect(same).To(haveField(".metadata.generation", "1"))
		Expect(rooted).To(haveField(".metadata.generation", "2"))
	})

	It("names what holds a rollout up: a suspension that outlasts the file, a stall, and another bundle", func() {
		b, other := newBundle(), newBundle()
		b.applyCall(inline("app", service("web").with(`spec: {ports: [{port: 99999}]}`))).exitsWith(1)
		Expect(b.planByName(1).Notes).To(ConsistOf(mention("stalled with ObjectRejected")))
		Expect(kubectlBundle("graph", b.name()).output()).To(mention(`c0["app"]`))

		kubectlBundle("suspend", b.name()).output()
		fixed, waiting := specOfComponents(inline("app", configMap("a", "a"))), specOfComponents(inline("app", configMap("a", "b")))
		waiting.DependsOn = []v1alpha1.Dependency{{Name: b.name()}, {Name: "absent"}}
		both := kubectlBundle("plan", "-f", fileHolding(b.declaration(fixed)), "-f", fileHolding(other.declaration(waiting)))
		Expect(both.exitsWith(1).stdout).To(mention("The bundle is suspended", "waits for bundle "+b.name()+", which is ",
			"absent, which is not in the cluster", configMapNamed("a").String()+" is also in bundle "+b.name()))
	})

	It("previews a recreation, and the stall without leave for one", func() {
		web := deployment("web")
		b := install(inline("app", web, configMap("settings", "a")))
		moved := inline("app", configMap("settings", "b"),
			web.with(`spec: {selector: {matchLabels: {app: front}}, template: {metadata: {labels: {app: front}}}}`))
		p := b.planFor(2, specOfComponents(moved))
		Expect(p.Faults).To(ConsistOf(And(HaveField("Reason", "ImmutableField"), HaveField("Message", mention(web.String(), "recreate: true")))))
		Expect(p.dryRuns).To(ConsistOf(web.path()))

		p = b.rollOutAsPlanned(specOfComponents(withOptions(moved, `recreate: true`)))
		Expect(p.Changes).To(ConsistOf(
			planned("recreate", web, restarts, HaveField("Why", mention("spec.selector"))), planned("update", configMapNamed("settings"))))
	})

	It("previews the adoption of a Helm release and of plain objects, with no restart", func() {
		app, plain := fromChartDir("app", "testdata/adoptable"), deployment("plain").with(`spec: {template: {spec: {hostNetwork: false}}}`)
		helm3.install(app, "testdata/adoptable")
		kubectl("apply", "--filename", fileHolding(manifests(plain.with(`spec: {minReadySeconds: 5}`))))
		b := newBundle()
		Expect(b.planFor(2, specOfComponents(app)).Faults).To(And(HaveLen(4), HaveEach(HaveField("Message", mention("adopt: true")))))

		p := b.rollOutAsPlanned(specOfComponents(adopting(app), adopting(inline("plain", plain))))
		Expect(p.Changes).To(And(HaveLen(5), HaveEach(And(HaveField("Action", "adopt"), restartsNot))))
		Expect(p.Changes).To(ContainElements(
			planned("adopt", plain, withDiff("-  minReadySeconds: 5"), Not(withDiff("+      hostNetwork"))),
			planned("adopt", secretNamed("login"), HaveField("Why", mention("Helm release")), Not(withDiff("redacted: "))),
		))
		Expect(p.HelmReleases).To(ConsistOf(namespace + "/app"))
		Expect(p.Hooks).To(BeEmpty())
	})

	It("lists the drift that is repaired, and not what is paused, ignored or only reported", func() {
		edited, deleted, paused, ignored := configMap("edited", "a"), configMap("deleted", "a"), configMap("paused", "a"), configMap("ignored", "a")
		app := withOptions(inline("app", edited, deleted, paused, ignored), `ignore: [{target: {name: ignored}, paths: [/data/mode]}]`)
		b := install(app)
		var p printedPlan
		cluster.whileOperatorIsDown(func() {
			deleted.delete()
			paused.patch(`metadata: {annotations: {%s: "true"}}`, v1alpha1.PausedAnnotation)
			for _, o := range []object{edited, paused, ignored} {
				o.patch(`data: {mode: theirs, added: theirs}`)
			}
			reporting := specOfComponents(app)
			reporting.DriftPolicy = v1alpha1.DriftPolicyReport
			Expect(b.planFor(0, reporting).Warnings).To(HaveLen(3))
			p = b.planByName(1)
			Expect(kubectlBundle("plan", b.name()).exitsWith(1).stdout).To(MatchRegexp(
				`Once unpaused\n.*` + paused.String() + `\n(.*\n)+ +-  mode: theirs\n +\+  mode: a\n`))
			forgetRequests()
		})
		Expect(p.Changes).To(ConsistOf(
			planned("update", edited, HaveField("Why", mention(someoneElse)), withDiff("-  mode: theirs", "+  mode: a"), Not(withDiff("added"))),
			planned("create", deleted)))
		p.expectToBeWritten()
	})

	It("previews certificates, and the objects that get their CA", func() {
		outside := hooks.webhook(mutatingKind).createOutside()
		b := install(hooks.component(hooks.validator()))
		spec := hooks.spec(hooks.validator())
		spec.Certificates[0].InjectInto = targets(outside)
		Expect(b.rollOutAsPlanned(spec).Changes).To(ConsistOf(
			planned("create", hooks.secret()), planned("update", hooks.validator(), withDiff("caBundle: '[CA bundle: new]'")), planned("update", outside)))
		Expect(b.planFor(0, spec).Changes).To(BeEmpty())

		spec.Certificates[0].DNSNames, spec.Certificates[0].InjectInto = []string{"hooks.example.com"}, nil
		Expect(b.rollOutAsPlanned(spec).Changes).To(ConsistOf(
			planned("update", hooks.secret(), withDiff("+  tls.crt: '[redacted: new]'", "   ca.crt: '[redacted]'")), planned("update", outside)))
	})

	It("counts the objects of a migration, names converted APIs, and refuses a loss of data", func() {
		b := install(inline("app", widgetsWith(coloured), widget("ours")))
		redWidget("theirs").store()
		Expect(b.planFor(2, specOfComponents(inline("app", widgetsWith(sized)))).Faults).To(ConsistOf(HaveField("Reason", "UnsafeCRDChange")))

		budget := ownObject("policy/v1beta1", "PodDisruptionBudget", "old").with(`spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}`)
		p := b.planFor(1, specOfComponents(inline("app", widgetsIn(storedVersion("v2", coloured)), widget("ours").at("v2"), budget)))
		Expect(p.Migrations).To(ConsistOf(And(HaveField("CRD", widgetCRD().name()), HaveField("To", "v2"), HaveField("Objects", 2))))
		Expect(p.Changes).To(ConsistOf(planned("update", widgetCRD()), planned("update", widget("ours")), planned("create", budget)))
		Expect(p.Conversions).To(ContainElement(mention("policy/v1beta1")))
	})

	It("shows which keys change, and no value from a Secret, old or new", func() {
		const old, fresh, generated = "first-password", "second-password", "hunter2-in-chart"
		ownNamespace().create()
		values := secret("values", "values.yaml", "password: "+old)
		values.create()
		app := withValuesFrom(fromTemplate("app", reporting(`printf "postgres://app:%s@db" .Values.password`)+"---\n"+
			"{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: {{ .Values.password }}, other: "+generated+"}}"), values)
		b := install(app)
		rotated := secret("values", "values.yaml", "password: "+fresh)
		expectMasked := func(p printedPlan) {
			GinkgoHelper()
			Expect(p.Changes).To(ConsistOf(
				planned("update", report(), withDiff("+  mode: 'postgres://app:[redacted: new]@db'")),
				planned("update", secretNamed("login"), withDiff("-  password: '[redacted: old]'", "   other: '[redacted]'"))))
			for _, value := range []string{old, fresh, generated} {
				Expect(string(must(json.Marshal(p)))).NotTo(Or(mention(value), mention(encode(value))))
			}
		}
		expectMasked(planAs("", 1, b.planCall(specOfComponents(app), rotated)))
		cluster.whileOperatorIsDown(func() {
			rotated.write()
			expectMasked(b.planByName(1))
		})
	})

	It("hides a variable from a Secret, and no other text while that Secret stays as it was", func() {
		variables := createdSecret("variables", map[string]string{"token": "first-token"})
		specWith := func(mode string) v1alpha1.PlatformBundleSpec {
			spec := specOfComponents(withOptions(inline("app", configMap("settings", "${mode}").with(`data: {token: "${token}"}`)), `substitute: true`))
			spec.Vars = map[string]string{"mode": mode}
			spec.VarsFrom = []v1alpha1.VarsReference{{Kind: "Secret", ObjectReference: referenceTo(variables)}}
			return spec
		}
		b := installSpec(specWith("plain"))
		Expect(b.planFor(1, specWith("fancy")).Changes).To(ConsistOf(withDiff("-  mode: plain", "+  mode: fancy", "   token: '[redacted]'")))
		Expect(b.planCall(specWith("plain"), secret("variables", "token", "second-token")).exitsWith(1).stdout).
			To(And(mention("-  token: '[redacted: old]'", "+  token: '[redacted: new]'"), Not(mention("-token"))))

		By("waiting for approval with a spec that no longer names the Secret")
		without := specOfComponents(inline("app", configMap("settings", "plain")))
		without.Approval = v1alpha1.ApprovalManual
		b.changeSpec(without)
		b.awaitPendingPlan("")
		Expect(b.planByName(1).Changes).To(ConsistOf(And(withDiff("-  token: '[redacted: old]'"), Not(withDiff("first-token")))))
	})

	It("keeps random values as the operator does, and shows the very output that waits for approval", func() {
		random := reporting(`printf "%s-%s" .Values.mode (randAlphaNum 16)`)
		archive := chartArchive(random)
		server := newServer()
		app := fromURL("app", server.Put("/chart.tgz", archive))
		spec := specOfComponents(inMode("a", app))
		spec.Approval = v1alpha1.ApprovalManual
		b := submitSpec(spec)
		first := b.approveAndAwait("")
		Expect(b.planFor(0, spec).Digest).To(Equal(first))

		b.change(inMode("b", app))
		pending := b.awaitPendingPlan(first)
		server.Put("/chart.tgz", chartArchive(reporting(`"moved on"`)))
		p := b.planByName(1)
		Expect(p).To(And(HaveField("Digest", pending.Digest), HaveField("AwaitingApproval", true)))
		Expect(kubectlBundle("plan", b.name()).exitsWith(1).stdout).To(mention(pending.Digest))

		server.Put("/chart.tgz", archive)
		b.approveAndAwait(first)
		Expect(p.Changes).To(ConsistOf(planned("update", report(), withDiff("+  mode: "+must(report().field(".data.mode"))+"\n"))))
	})

	It("does its best, and says so, for a user who may read neither the state nor as the bundle's account", func() {
		const account installer = "account"
		viewer := newViewer()
		account.may("get, list, watch, create, patch, delete", "", "configmaps")
		same := configMap("same", "a")
		b := installSpec(account.spec(inline("app", same, configMap("changed", "a"), configMap("dropped", "a"))))
		Expect(planAs(viewer, 0, kubectlBundle("plan", b.name())).Notes).To(ConsistOf(mention("may not impersonate"), mention("may not read")))

		next := account.spec(inline("app", same, configMap("changed", "b")))
		estimated := planAs(viewer, 1, b.planCall(next))
		Expect(estimated.Changes).To(ConsistOf(planned("update", configMapNamed("changed"), withDiff("+  mode: b")), planned("prune", configMapNamed("dropped"))))
		b.rollOutAsPlanned(next)
		Expect(b.planFor(2, account.spec(inline("app", deployment("web")))).Faults).To(ContainElement(HaveField("Reason", "PermissionDenied")))
	})

	Context("for a user who may not read the state", func() {
		var viewer installer
		// The server adds a protocol to each port, in a list that is owned whole.
		policy := func(name, rule string) object {
			return ownObject("networking.k8s.io/v1", "NetworkPolicy", name).with(`spec: {podSelector: {}, ingress: [{%s}]}`, rule)
		}
		const open, narrow = `ports: [{port: 80}]`, `ports: [{port: 80}], from: [{podSelector: {matchLabels: {app: web}}}]`
		opens := func() OmegaMatcher { return planned("update", policy("web", open), withDiff("app: web")) }
		BeforeEach(func() {
			viewer = newViewer()
			viewer.mayEverywhere("get, list, watch", "networking.k8s.io", "networkpolicies")
		})

		DescribeTable("shows a key that leaves an atomic list, and no default", func(component func(...object) v1alpha1.Component) {
			b := install(component(policy("same", open), policy("web", narrow)))
			planAs(viewer, 0, kubectlBundle("plan", b.name()))
			next := specOfComponents(component(policy("same", open), policy("web", open)))
			Expect(planAs(viewer, 1, b.planCall(next)).Changes).To(ConsistOf(opens()))
		},
			Entry("in manifests", func(objects ...object) v1alpha1.Component { return inline("app", objects...) }),
			Entry("in a chart", func(objects ...object) v1alpha1.Component {
				return fromChartDir("app", chartDir(manifests(objects...)))
			}),
		)

		It("shows such a key if only a value changes", func() {
			same := fromTemplate("same", manifests(policy("same", open)))
			web := fromTemplate("web", "{{ if .Values.open }}\n"+manifests(policy("web", open))+"\n{{ else }}\n"+manifests(policy("web", narrow))+"\n{{ end }}")
			b := install(same, web)
			Expect(planAs(viewer, 1, b.planCall(specOfComponents(same, withValues(web, "open: true")))).Changes).To(ConsistOf(opens()))
		})

		It("shows such a key also if the running spec no longer renders it", func() {
			source := configMapNamed("source")
			source.with(`data: {a.yaml: %q}`, manifests(policy("web", narrow))).write()
			spec := specOfComponents(fromConfigMap("app", source))
			b := installSpec(spec)
			changed := source.with(`data: {a.yaml: %q}`, manifests(policy("web", open)))
			Expect(planAs(viewer, 1, b.planCall(spec, changed)).Changes).To(ConsistOf(opens()))
		})
	})

	It("exits with 2, and says what to do, if it has nothing to plan", func() {
		Expect(kubectlBundle("plan", "missing").exitsWith(2).stderr).To(mention("no bundle missing", "-f"))
		Expect(kubectlBundle("plan").exitsWith(2).stderr).To(mention("-f FILE"))
		Expect(newBundle().planCall(specOfComponents(inlineText("app", "kind: ["))).exitsWith(2).stdout).To(mention("component app", "line 1"))
	})
})
