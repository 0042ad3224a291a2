package v1alpha1

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// Defaults of a fleet's optional fields, and its limit.
const (
	DefaultStageName     = "all"
	DefaultStageTimeout  = 30 * time.Minute
	DefaultMaxConcurrent = "25%"

	// MaxFleetMembers is how many clusters one fleet may select.
	MaxFleetMembers = 1000
)

// GetInterval returns Interval or its default.
func (s *PlatformFleetSpec) GetInterval() time.Duration {
	return durationOr(s.Interval, DefaultInterval)
}

// GetHistoryLimit returns HistoryLimit or its default.
func (s *PlatformFleetSpec) GetHistoryLimit() int {
	return cmp.Or(int(s.HistoryLimit), DefaultHistoryLimit)
}

// GetStages returns Stages or their default.
func (s *PlatformFleetSpec) GetStages() []FleetStage {
	if len(s.Stages) == 0 {
		return []FleetStage{{Name: DefaultStageName}}
	}
	return s.Stages
}

// GetSoak returns Soak or its default.
func (s *FleetStage) GetSoak() time.Duration { return durationOr(s.Soak, 0) }

// GetTimeout returns Timeout or its default.
func (s *FleetStage) GetTimeout() time.Duration { return durationOr(s.Timeout, DefaultStageTimeout) }

// GetMaxConcurrent returns MaxConcurrent or its default, for a stage of so many members.
func (s *FleetStage) GetMaxConcurrent(members int) int {
	return max(1, share(cmp.Or(s.MaxConcurrent, new(intstr.FromString(DefaultMaxConcurrent))), members))
}

// GetMaxFailures returns MaxFailures or its default, for a stage of so many members.
func (s *FleetStage) GetMaxFailures(members int) int { return share(s.MaxFailures, members) }

// GetMaxUnreachable returns MaxUnreachable or its default, for a stage of so many members.
func (s *FleetStage) GetMaxUnreachable(members int) int { return share(s.MaxUnreachable, members) }

// share rounds down. What is unset is 0, and so is what the CRD would have refused.
func share(budget *intstr.IntOrString, total int) int {
	count, _ := intstr.GetScaledValueFromIntOrPercent(budget, total, false)
	return count
}
