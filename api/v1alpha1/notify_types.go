package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Receiver is somewhere to send notifications.
type Receiver struct {
	// Type is the form of the messages. A Webhook gets CloudEvents in JSON.
	Type ReceiverType `json:"type"`

	// SecretRef names a Secret with the key url, and optionally signingKey, ca.crt, tls.crt and tls.key.
	SecretRef ObjectReference `json:"secretRef"`

	// On lists what to send. The default is Failed, Stalled, RolledBack, Recovered and AwaitingApproval.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=8
	On []NotificationEvent `json:"on,omitempty"`

	// UnquotedOn is the same as on. kubectl reads that key as true, unless it is in quotes.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=8
	UnquotedOn []NotificationEvent `json:"true,omitempty"`
}

// GetOn returns the events that the receiver asks for, or their default.
func (r *Receiver) GetOn() []NotificationEvent {
	if on := slices.Concat(r.On, r.UnquotedOn); len(on) > 0 {
		return on
	}
	return []NotificationEvent{EventFailed, EventStalled, EventRolledBack, EventRecovered, EventAwaitingApproval}
}

// ReceiverType is the form in which a receiver takes messages.
//
// +kubebuilder:validation:Enum=Slack;Teams;Webhook
type ReceiverType string

// The types of receiver.
const (
	ReceiverSlack   ReceiverType = "Slack"
	ReceiverTeams   ReceiverType = "Teams"
	ReceiverWebhook ReceiverType = "Webhook"
)

// NotificationEvent is a kind of transition.
//
// +kubebuilder:validation:Enum=Failed;Stalled;RolledBack;Recovered;AwaitingApproval;Succeeded;Drifted;Degraded
type NotificationEvent string

// The events.
const (
	// EventFailed is a revision, or a fleet's stage, that has failed.
	EventFailed NotificationEvent = "Failed"
	// EventStalled is anything else that takes a person.
	EventStalled          NotificationEvent = "Stalled"
	EventRolledBack       NotificationEvent = "RolledBack"
	EventRecovered        NotificationEvent = "Recovered"
	EventAwaitingApproval NotificationEvent = "AwaitingApproval"
	EventSucceeded        NotificationEvent = "Succeeded"
	EventDrifted          NotificationEvent = "Drifted"
	EventDegraded         NotificationEvent = "Degraded"
)

// NotificationStatus is written together with each transition, so that a restart neither loses nor repeats a message.
type NotificationStatus struct {
	// Count is how many messages there have been.
	// +optional
	Count int64 `json:"count,omitempty"`

	// Announced lists the transitions that are not to be sent again.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=96
	Announced []string `json:"announced,omitempty"`

	// Pending holds the latest messages that some receiver has yet to take, oldest first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Pending []Notification `json:"pending,omitempty"`

	// Failures lists the receivers that cannot be reached.
	// +optional
	// +listType=map
	// +listMapKey=receiver
	// +kubebuilder:validation:MaxItems=8
	Failures []ReceiverFailure `json:"failures,omitempty"`
}

// Notification is a message about one transition.
type Notification struct {
	// Number counts messages from 1.
	Number int64 `json:"number"`

	// Receivers are those that have yet to take it, each as type/namespace/name.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	Receivers []string `json:"receivers"`

	// Event is what has happened.
	Event NotificationEvent `json:"event"`

	// Time is when it was noticed.
	Time metav1.Time `json:"time"`

	// Revision is the revision that it concerns.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// Stage is the fleet's stage that it concerns.
	// +optional
	Stage string `json:"stage,omitempty"`

	// Versions names the revision's versions.
	// +optional
	Versions string `json:"versions,omitempty"`

	// Reason is the condition's reason.
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message gives the cause.
	// +optional
	Message string `json:"message,omitempty"`

	// Command is what to run next.
	// +optional
	Command string `json:"command,omitempty"`
}

// ReceiverFailure is why a receiver cannot be reached.
type ReceiverFailure struct {
	// Receiver is its type/namespace/name.
	Receiver string `json:"receiver"`

	// Message is also among the warnings.
	Message string `json:"message"`

	// RetryAfter is the end of a long pause that the receiver has asked for.
	// +optional
	RetryAfter *metav1.Time `json:"retryAfter,omitempty"`
}
