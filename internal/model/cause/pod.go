package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// recently is how long a container that runs again still counts as crashing, while it is not ready.
const recently = 2 * time.Minute

// Evidence is what is known of one Pod.
type Evidence struct {
	Pod    *corev1.Pod
	Events []corev1.Event
	// Workload names the Pod's workload as kubectl does, such as deployment/web.
	Workload string
	Now      time.Time
	// Redact hides secrets in a message. It comes before any rewording, after which one would not be recognised.
	Redact func(string) string
}

// Causes returns all that keeps the Pod from working.
func (e Evidence) Causes() (causes []Cause) {
	status := &e.Pod.Status
	for _, c := range status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return e.unscheduled(c)
		}
	}
	if status.Phase == corev1.PodFailed && status.Reason != "" {
		return []Cause{{
			Kind: Crash, What: "the node stopped a Pod (" + e.quote(status.Reason) + ")",
			Remedy: "check its resources, its deadline and the node",
		}}
	}
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		causes = append(causes, e.ofContainer(container)...)
	}
	if len(causes) == 0 && status.Phase == corev1.PodPending {
		return e.ofSetup()
	}
	return causes
}

func (e Evidence) unscheduled(condition corev1.PodCondition) []Cause {
	switch condition.Reason {
	case corev1.PodReasonUnschedulable:
		return []Cause{{
			Kind: Unschedulable, What: "no node fits a Pod (Unschedulable)",
			Why: schedulerReasons(e.Redact(condition.Message)), Remedy: "change what it asks for, or add a node",
		}}
	case corev1.PodReasonSchedulingGated:
		return []Cause{{
			Kind: Unschedulable, What: "a Pod has a scheduling gate (SchedulingGated)",
			Remedy: "check the controller that removes it",
		}}
	}
	return nil
}

// ofSetup reads what only Events tell. They outlast their cause, so those from before a later step do not count.
func (e Evidence) ofSetup() (causes []Cause) {
	var passed time.Time
	for _, event := range e.Events {
		later := slices.Contains([]string{"Pulling", "Pulled", "Created", "Started"}, event.Reason)
		if later && LastSeen(event).After(passed) {
			passed = LastSeen(event)
		}
	}
	for _, event := range e.Events {
		if LastSeen(event).Before(passed) {
			continue
		}
		switch event.Reason {
		case "FailedMount", "FailedAttachVolume", "FailedMapVolume":
			causes = append(causes, Cause{
				Kind: Mount, What: "a Pod cannot mount a volume (" + event.Reason + ")", Why: e.quote(event.Message),
				Remedy: "create what it lacks, or check the volume and its driver",
			})
		case "FailedCreatePodSandBox", "NetworkNotReady":
			causes = append(causes, Cause{
				Kind: Sandbox, What: "a Pod cannot be set up (" + event.Reason + ")", Why: e.quote(event.Message),
				Remedy: "check the node's network plugin and runtime",
			})
		}
	}
	return causes
}

// LastSeen reads both forms of an Event's time.
func LastSeen(event corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}

func (e Evidence) ofContainer(c corev1.ContainerStatus) []Cause {
	state, last := c.State, c.LastTerminationState.Terminated
	switch {
	case state.Waiting != nil:
		return e.waiting(c)
	case state.Terminated != nil && (state.Terminated.ExitCode != 0 || e.mustKeepRunning(c.Name)):
		return []Cause{e.ended(c, state.Terminated)}
	case state.Running == nil:
		return nil
	}
	// A Job's container is ready whenever it runs.
	working := c.Ready && e.Pod.Spec.RestartPolicy != corev1.RestartPolicyOnFailure
	switch {
	case working:
		return nil
	case last != nil && e.Now.Sub(state.Running.StartedAt.Time) < recently:
		return []Cause{e.ended(c, last)}
	}
	return e.probes(c.Name)
}

func (e Evidence) mustKeepRunning(name string) bool {
	return e.Pod.Spec.RestartPolicy == corev1.RestartPolicyAlways &&
		slices.ContainsFunc(e.Pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == name })
}

func (e Evidence) waiting(c corev1.ContainerStatus) []Cause {
	reason, message, last := c.State.Waiting.Reason, c.State.Waiting.Message, c.LastTerminationState.Terminated
	switch reason {
	case "", "ContainerCreating", "PodInitializing":
		return nil
	case "ErrImagePull", "ImagePullBackOff": // The kubelet alternates between them.
		return []Cause{{
			Kind: Image, Why: e.pullFailure(c),
			What: fmt.Sprintf("container %s cannot pull image %q (ErrImagePull, ImagePullBackOff)",
				c.Name, e.image(c)),
			Remedy: "check the image's name, and imagePullSecrets",
		}}
	case "InvalidImageName", "ErrImageNeverPull", "ImageInspectError":
		return []Cause{{
			Kind: Image, What: fmt.Sprintf("container %s cannot use image %q (%s)", c.Name, e.image(c), reason),
			Remedy: "check the image's name, and imagePullPolicy",
		}}
	case "CrashLoopBackOff":
		return []Cause{e.ended(c, last)}
	case "RunContainerError": // It alternates with CrashLoopBackOff.
		if last != nil {
			return []Cause{e.ended(c, last)}
		}
	case "PostStartHookError":
		message = "" // It may hold the hook's output.
	}
	return []Cause{{
		Kind: Config, What: fmt.Sprintf("container %s cannot start (%s)", c.Name, e.quote(reason)),
		Why: e.quote(message), Remedy: "create what it lacks, or correct its spec",
	}}
}

// image prefers the spec's, as the status may have another name of it.
func (e Evidence) image(status corev1.ContainerStatus) string {
	for _, c := range slices.Concat(e.Pod.Spec.InitContainers, e.Pod.Spec.Containers) {
		if c.Name == status.Name {
			return c.Image
		}
	}
	return status.Image
}

// pullFailure may need an Event: an older kubelet leaves the error out of the status while it backs off.
func (e Evidence) pullFailure(c corev1.ContainerStatus) string {
	message := c.State.Waiting.Message
	if c.State.Waiting.Reason == "ImagePullBackOff" {
		_, message, _ = strings.Cut(message, ": ErrImagePull: ")
	}
	for _, event := range e.eventsOf(c.Name, "Failed") {
		if rest, ok := strings.CutPrefix(event.Message, fmt.Sprintf("Failed to pull image %q: ", e.image(c))); ok {
			message = cmp.Or(message, rest)
		}
	}
	return cmp.Or(phrase(pullFailures, strings.ReplaceAll(message, e.image(c), "")), e.quote(message))
}

// ended describes a container's last end, which may be unknown. A termination message is the container's own output,
// unless it never ran.
func (e Evidence) ended(c corev1.ContainerStatus, end *corev1.ContainerStateTerminated) Cause {
	looping := c.RestartCount > 0 || c.State.Waiting != nil
	cause := Cause{Kind: Crash, What: "container " + c.Name + " has failed", Remedy: e.logs(c.Name, looping)}
	if looping {
		cause.What = "container " + c.Name + " keeps crashing (CrashLoopBackOff)"
	}
	if end == nil {
		return cause
	}
	cause.Why = fmt.Sprintf("exit code %d", end.ExitCode)
	switch probe := e.killingProbe(c.Name); {
	case end.Reason == "OOMKilled":
		cause.Why, cause.Remedy = "out of memory (OOMKilled), "+cause.Why, "raise its memory limit, or "+cause.Remedy
	case end.Reason == "StartError", end.Reason == "ContainerCannotRun":
		cause.Why, cause.Remedy = "it cannot start: "+e.quote(end.Message), "correct its command or its image"
	case probe != "":
		cause.Why = "its " + probe + " probe fails, " + cause.Why
	}
	return cause
}

func (e Evidence) killingProbe(container string) string {
	for _, event := range e.eventsOf(container, "Killing") {
		if strings.Contains(event.Message, "failed startup probe") {
			return "startup"
		}
	}
	for _, event := range e.eventsOf(container, "Unhealthy") {
		if strings.HasPrefix(event.Message, "Liveness probe") {
			return "liveness"
		}
	}
	return ""
}

// probes gives the latest failure, as those of a container that is starting come first.
func (e Evidence) probes(container string) []Cause {
	events := e.eventsOf(container, "Unhealthy")
	if len(events) == 0 {
		return nil
	}
	latest := slices.MaxFunc(events, func(a, b corev1.Event) int { return LastSeen(a).Compare(LastSeen(b)) })
	probe, output, _ := strings.Cut(latest.Message, " probe ")
	if !slices.Contains([]string{"Readiness", "Liveness", "Startup"}, probe) {
		return nil
	}
	return []Cause{{
		Kind: Probe, What: "container " + container + " fails its " + strings.ToLower(probe) + " probe",
		Why: probeFailure(output), Remedy: e.logs(container, false),
	}}
}

func (e Evidence) eventsOf(container, reason string) []corev1.Event {
	return slices.DeleteFunc(slices.Clone(e.Events), func(event corev1.Event) bool {
		path := event.InvolvedObject.FieldPath
		return event.Reason != reason || path != "" && !strings.HasSuffix(path, "{"+container+"}")
	})
}

// logs asks for all of the workload's Pods, as kubectl would otherwise choose the healthiest.
func (e Evidence) logs(container string, previous bool) string {
	command := fmt.Sprintf("kubectl logs -n %s %s -c %s", e.Pod.Namespace, e.Workload, container)
	if previous {
		command += " --previous"
	}
	if !strings.HasPrefix(e.Workload, "pod/") {
		command += " --all-pods --ignore-errors"
	}
	return "see `" + command + "`"
}

func (e Evidence) quote(text string) string {
	text = e.Redact(text)
	if node := e.Pod.Spec.NodeName; node != "" {
		text = replaceName(text, node, "NODE")
	}
	if e.Pod.GenerateName != "" {
		text = replaceName(text, e.Pod.Name, "POD")
	}
	return steady(text)
}
