package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var (
	fleetCondition = perFleet("condition", "1 if the fleet's condition is true, and otherwise 0.", "condition")
	fleetReason    = perFleet("reason", "The reason of the fleet's Ready condition. Always 1.", "reason")
	fleetRevision  = perFleet("revision", "The fleet's newest revision.")
	fleetProblems  = perFleet("problem_members", "How many members have one of the ten worst problems.", "reason")
	stageState     = perFleet("stage_state", "The stage's state. Always 1.", "stage", "state")
	stageRevision  = perFleet("stage_revision", "The newest revision that the stage has started.", "stage")
	stageMembers   = perFleet("members", "How many members of the stage are in the state.", "stage", "state")
	fleetCAExpiry  = perFleet("authority_expiry_timestamp_seconds", "When the CA that signs for the members expires.")

	fleetConditions = conditionSeries{fleetCondition, fleetReason, []string{
		v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled,
	}}
)

func perFleet(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(prefix+"fleet_"+name, help, append([]string{"fleet"}, labels...), nil)
}

// Fleets reports the status of the fleets that it returns at each scrape. It must not block. No series names a member.
type Fleets func() []v1alpha1.PlatformFleet

// Describe implements prometheus.Collector.
func (Fleets) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		fleetCondition, fleetReason, fleetRevision, fleetProblems, fleetCAExpiry,
		stageState, stageRevision, stageMembers,
	} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (f Fleets) Collect(out chan<- prometheus.Metric) {
	fleets := f()
	for i := range fleets {
		name, status := fleets[i].Name, &fleets[i].Status
		fleetConditions.collect(out, name, status.Conditions)
		if len(status.History) > 0 {
			out <- gauge(fleetRevision, float64(status.History[0].Revision), name)
		}
		if status.Authority != nil {
			out <- gauge(fleetCAExpiry, float64(status.Authority.ExpiresAt.Unix()), name)
		}
		for _, stage := range status.Stages {
			collectStage(out, name, stage)
		}
		affected := map[v1alpha1.Reason]int32{}
		for _, problem := range status.Problems {
			affected[problem.Reason] += problem.Count
		}
		for reason, count := range affected {
			out <- gauge(fleetProblems, float64(count), name, string(reason))
		}
	}
}

// collectStage counts each member in one state, so that the states add up to the stage.
func collectStage(out chan<- prometheus.Metric, fleet string, stage v1alpha1.StageStatus) {
	out <- gauge(stageState, 1, fleet, stage.Name, string(stage.State))
	out <- gauge(stageRevision, float64(stage.Revision), fleet, stage.Name)
	for state, count := range map[v1alpha1.MemberState]int32{
		v1alpha1.MemberReady: stage.Ready, v1alpha1.MemberFailed: stage.Failed,
		v1alpha1.MemberUnreachable: stage.Unreachable, v1alpha1.MemberSuspended: stage.Suspended,
		v1alpha1.MemberProgressing: stage.Total - stage.Ready - stage.Failed - stage.Unreachable - stage.Suspended,
	} {
		out <- gauge(stageMembers, float64(count), fleet, stage.Name, string(state))
	}
}
