package notify

import (
	"net/url"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// cloudEvent is a CloudEvent 1.0 in the structured mode of HTTP.
type cloudEvent struct {
	SpecVersion     string    `json:"specversion"`
	ID              string    `json:"id"`
	Source          string    `json:"source"`
	Type            string    `json:"type"`
	Subject         string    `json:"subject"`
	Time            time.Time `json:"time"`
	DataContentType string    `json:"datacontenttype"`
	Data            eventData `json:"data"`
}

type eventData struct {
	Event    v1alpha1.NotificationEvent `json:"event"`
	Cluster  string                     `json:"cluster"`
	Kind     string                     `json:"kind"`
	Name     string                     `json:"name"`
	Stage    string                     `json:"stage,omitempty"`
	Revision int64                      `json:"revision"`
	Versions string                     `json:"versions"`
	Reason   string                     `json:"reason"`
	Message  string                     `json:"message"`
	Command  string                     `json:"command"`
}

func (l letter) cloudEvent() cloudEvent {
	kind := strings.ToLower(l.Kind)
	return cloudEvent{
		SpecVersion: "1.0", ID: l.id(), Subject: l.Name, Time: l.Time.UTC(), DataContentType: "application/json",
		Source: "/clusters/" + url.PathEscape(l.Cluster) + "/" + kind + "s/" + l.Name,
		Type:   "io.platformbundle." + strings.TrimPrefix(kind, "platform") + "." + strings.ToLower(string(l.Event)),
		Data: eventData{
			Event: l.Event, Cluster: l.Cluster, Kind: l.Kind, Name: l.Name, Stage: l.Stage, Revision: l.Revision,
			Versions: l.Versions, Reason: l.Reason, Message: l.Message, Command: l.Command,
		},
	}
}
