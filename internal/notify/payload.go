package notify

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
)

// letter is a notification with what it is about.
type letter struct {
	v1alpha1.Notification
	Subject
}

// id is the same for each attempt.
func (l letter) id() string { return digest.Short(fmt.Append(nil, l.UID, "/", l.Number)) }

// encode returns the body of the request, and its media type.
func (l letter) encode(form v1alpha1.ReceiverType) (body []byte, contentType string, err error) {
	switch form {
	case v1alpha1.ReceiverSlack:
		body, err = json.Marshal(l.slack())
	case v1alpha1.ReceiverTeams:
		body, err = json.Marshal(l.teams())
	default:
		body, err = json.Marshal(l.cloudEvent())
		return body, "application/cloudevents+json; charset=utf-8", err
	}
	return body, "application/json", err
}

var headlines = map[v1alpha1.NotificationEvent]string{
	v1alpha1.EventFailed:           "has failed",
	v1alpha1.EventStalled:          "is stalled",
	v1alpha1.EventRolledBack:       "was rolled back",
	v1alpha1.EventRecovered:        "has recovered",
	v1alpha1.EventAwaitingApproval: "is awaiting approval",
	v1alpha1.EventSucceeded:        "has succeeded",
	v1alpha1.EventDrifted:          "has drifted",
	v1alpha1.EventDegraded:         "is degraded",
}

func (l letter) title() string {
	what := l.Kind + " " + l.Name
	if l.Stage != "" {
		what = "Stage " + l.Stage + " of " + what
	}
	return inert(fmt.Sprintf("%s %s on cluster %s", what, headlines[l.Event], fault.Clip(l.Cluster, 100)))
}

// details is one line of what there is of the revision, the versions, the reason and the time.
func (l letter) details() string {
	var parts []string
	if l.Revision > 0 {
		parts = append(parts, "Revision "+strconv.FormatInt(l.Revision, 10))
	}
	parts = append(parts, l.Versions, l.Reason, l.Time.UTC().Format("2006-01-02 15:04:05 UTC"))
	return inert(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · "))
}

var (
	unprintable = regexp.MustCompile(`[\p{Cc}\p{Cf}]`)
	// Chat clients find links and mentions even in plain text. A word joiner, which has no width, hides them.
	markup = regexp.MustCompile(`(?i)://|mailto:|www\.|\]\(|<at|\{\{|@(?:here|channel|everyone)`)
)

func inert(text string) string {
	return markup.ReplaceAllStringFunc(unprintable.ReplaceAllString(text, " "), func(found string) string {
		return found[:1] + "\u2060" + found[1:]
	})
}
