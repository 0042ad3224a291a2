package cause_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/model/cause"
)

const (
	pod = `
metadata: {namespace: db, name: db-7c9f8d6b5-x2x4z, generateName: db-7c9f8d6b5-}
spec:
  nodeName: ip-10-0-3-7
  restartPolicy: Always
  initContainers: [{name: setup, image: "setup:1"}]
  containers: [{name: main, image: "example.com/db:2"}]
status: `
	logs     = "see `kubectl logs -n db deployment/db -c main --all-pods --ignore-errors`"
	lastLogs = "see `kubectl logs -n db deployment/db -c main --previous --all-pods --ignore-errors`"
	pull     = `container main cannot pull image "example.com/db:2" (ErrImagePull, ImagePullBackOff)`
	noImage  = pull + ": not found; check the image's name, and imagePullSecrets"
	crashes  = "container main keeps crashing (CrashLoopBackOff): "
	creating = `{phase: Pending, containerStatuses: [{name: main, state: {waiting: {reason: ContainerCreating}}}]}`
)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func container(status string) string { return `{containerStatuses: [{name: main, ` + status + `}]}` }

// The messages have the forms that Kubernetes 1.34 and containerd give them.
func TestCauses(t *testing.T) {
	running := `state: {running: {startedAt: "2026-01-01T11:59:50Z"}}`
	exited := `restartCount: 3, lastState: {terminated: {exitCode: 1, reason: Error, message: "password=hunter2"}}, `
	unmounted := `{reason: FailedMount, lastTimestamp: "2026-01-01T11:00:00Z",
		message: 'MountVolume.SetUp failed for volume "tls" : secret "db-tls" not found'}`
	for name, c := range map[string]struct{ status, events, want string }{
		"a Pod that is starting": {creating, ``, ""},
		"a pull that has just failed": {container(`state: {waiting: {reason: ErrImagePull,
			message: 'rpc error: code = NotFound desc = failed to pull and unpack image "example.com/db:2": not found'}}`),
			``, noImage},
		"a pull that backs off": {container(`state: {waiting: {reason: ImagePullBackOff,
			message: 'Back-off pulling image "example.com/db:2": ErrImagePull: manifest unknown'}}`), ``, noImage},
		"a pull that backs off on an older kubelet": {
			container(`state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "example.com/db:2"'}}`),
			`{reason: Failed, message: 'Failed to pull image "example.com/db:2": example.com/db:2: not found'}`, noImage},
		"an unknown error with an address and a signed URL": {container(`state: {waiting: {reason: ErrImagePull,
			message: 'Get "https://cdn.example.com/blob?sig=abc": read 10.0.3.7:41234: reset'}}`), ``,
			pull + `: Get "https://cdn.example.com/blob": read ADDRESS: reset; check the image's name, and imagePullSecrets`},
		"a crash that backs off": {container(exited + `state: {waiting: {reason: CrashLoopBackOff,
			message: "back-off 40s restarting failed container=main pod=db-7c9f8d6b5-x2x4z_db(1)"}}`), ``,
			crashes + "exit code 1; " + lastLogs},
		"a crash that runs again": {container(exited + running), ``, crashes + "exit code 1; " + lastLogs},
		"a crash that is over":    {container(exited + `ready: true, ` + running), ``, ""},
		"a crash of long ago":     {container(exited + `state: {running: {startedAt: "2026-01-01T09:00:00Z"}}`), ``, ""},
		"a server that ends": {container(`restartCount: 1, state: {terminated: {exitCode: 0}}`), ``,
			crashes + "exit code 0; " + lastLogs},
		"no memory": {container(`restartCount: 1, state: {terminated: {exitCode: 137, reason: OOMKilled}}`), ``,
			crashes + "out of memory (OOMKilled), exit code 137; raise its memory limit, or " + lastLogs},
		"a liveness probe": {container(exited + running), `{reason: Unhealthy, message: "Liveness probe failed: no"}`,
			crashes + "its liveness probe fails, exit code 1; " + lastLogs},
		"an init container that has ended well": {
			`{initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 0}}}]}`, ``, ""},
		"an init container that fails": {`{initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 2}}}]}`, ``,
			"container setup has failed: exit code 2; see `kubectl logs -n db deployment/db -c setup --all-pods --ignore-errors`"},
		"a missing Secret": {
			container(`state: {waiting: {reason: CreateContainerConfigError, message: 'secret "db" not found'}}`), ``,
			`container main cannot start (CreateContainerConfigError): secret "db" not found; ` +
				"create what it lacks, or correct its spec"},
		"a secret with an address in it": {container(`state: {waiting: {reason: CreateContainerError,
			message: 'bad value postgres://app:hunter2@10.0.0.9/db'}}`), ``,
			"container main cannot start (CreateContainerError): bad value [redacted]; " +
				"create what it lacks, or correct its spec"},
		"no node": {`{conditions: [{type: PodScheduled, status: "False", reason: Unschedulable,
			message: "0/12 nodes are available: 10 node(s) had untolerated taint(s), 2 Insufficient cpu. no new claims to deallocate, preemption: 0/12 nodes are available: 12 No preemption victims found."}]}`,
			``, "no node fits a Pod (Unschedulable): Insufficient cpu, node(s) had untolerated taint(s); " +
				"change what it asks for, or add a node"},
		"a mount": {creating, unmounted, `a Pod cannot mount a volume (FailedMount): MountVolume.SetUp failed for volume "tls" : ` +
			`secret "db-tls" not found; create what it lacks, or check the volume and its driver`},
		"a mount that has worked since": {creating, unmounted + `, {reason: Pulling, lastTimestamp: "2026-01-01T11:01:00Z"}`, ""},
		"a sandbox": {creating, `{reason: FailedCreatePodSandBox, message: 'no address for db-7c9f8d6b5-x2x4z on ip-10-0-3-7'}`,
			"a Pod cannot be set up (FailedCreatePodSandBox): no address for POD on NODE; " +
				"check the node's network plugin and runtime"},
		"an HTTP probe": {container(running), `{reason: Unhealthy, involvedObject: {fieldPath: "spec.containers{main}"},
			message: "Readiness probe failed: HTTP probe failed with statuscode: 503"}`,
			"container main fails its readiness probe: HTTP status 503; " + logs},
		"a probe that prints": {container(running), `{reason: Unhealthy, message: "Startup probe failed: password=hunter2"}`,
			"container main fails its startup probe; " + logs},
		"another container's probe": {container(running), `{reason: Unhealthy,
			involvedObject: {fieldPath: "spec.containers{proxy}"}, message: "Readiness probe failed: no"}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			e := cause.Evidence{Pod: &corev1.Pod{}, Workload: "deployment/db", Now: time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)}
			e.Redact = strings.NewReplacer("postgres://app:hunter2@10.0.0.9/db", "[redacted]").Replace
			g.Expect(yaml.UnmarshalStrict([]byte(pod+oneLine(c.status)), e.Pod)).To(Succeed())
			g.Expect(yaml.UnmarshalStrict([]byte("["+oneLine(c.events)+"]"), &e.Events)).To(Succeed())
			g.Expect(cause.Shown{}.After(e.Causes(), false).String()).To(Equal(c.want))
		})
	}
}

func TestRefusalsReadTheSameForEachPod(t *testing.T) {
	const quota = "exceeded quota: small, requested: pods=1"
	for message, want := range map[string]string{
		`pods "db-7c9f8d6b5-x2x4z" is forbidden: ` + quota + ", used: pods=4, limited: pods=4":                  quota,
		`Error creating: pods "db-" is forbidden: ` + quota + ", used: pods=2, limited: pods=2":                 quota,
		`create Pod db-0 in StatefulSet db failed error: pods "db-0" is forbidden: ` + quota + ", used: pods=2": quota,
		`admission webhook "p.example.com" denied the request: Pod/db/db-7c9f8d6b5-x2x4z: no db-config`: `admission webhook ` +
			`"p.example.com" denied the request: Pod/db/POD: no db-config`,
	} {
		NewWithT(t).Expect(cause.OfRefusal(message, "db").Why).To(Equal(want))
	}
}

func TestWhatIsShownDoesNotFlap(t *testing.T) {
	vague := cause.Cause{Kind: cause.Image, What: "pull"}
	exact, denied := cause.Cause{Kind: cause.Image, What: "pull", Why: "gone"}, cause.Cause{Kind: cause.Image, What: "pull", Why: "denied"}
	crash := cause.Cause{Kind: cause.Crash, What: "crash"}
	type looks = [][]cause.Cause
	for name, c := range map[string]struct {
		looks looks
		last  bool
		want  cause.Cause
	}{
		"the earliest step comes first":   {looks{{crash, exact}}, false, exact},
		"a detail is gained at once":      {looks{{vague}, {exact}}, false, exact},
		"a detail is not lost":            {looks{{exact}, {vague}, {vague}}, false, exact},
		"a cause that holds stays":        {looks{{crash}, {exact, crash}, {exact, crash}}, false, crash},
		"one look without it is no proof": {looks{{crash}, nil, {crash}, nil}, false, crash},
		"two are":                         {looks{{crash}, nil, nil}, false, cause.Cause{}},
		"another detail takes two":        {looks{{exact}, {denied}, {denied}}, false, denied},
		"the last look decides":           {looks{{exact}, {crash}}, true, crash},
		"unless the Pods have gone":       {looks{{crash}, nil}, true, crash},
	} {
		var shown cause.Shown
		for i, found := range c.looks {
			shown = shown.After(found, c.last && i == len(c.looks)-1)
		}
		NewWithT(t).Expect(shown.Cause).To(Equal(c.want), name)
	}
}
