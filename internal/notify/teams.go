package notify

import "github.com/platformbundle/operator/api/v1alpha1"

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string `json:"contentType"`
	// ContentURL must be there, and null.
	ContentURL *string      `json:"contentUrl"`
	Content    adaptiveCard `json:"content"`
}

type adaptiveCard struct {
	Schema  string     `json:"$schema"`
	Type    string     `json:"type"`
	Version string     `json:"version"`
	Body    []richText `json:"body"`
}

type richText struct {
	Type    string    `json:"type"`
	Inlines []textRun `json:"inlines"`
}

type textRun struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Weight   string `json:"weight,omitempty"`
	Color    string `json:"color,omitempty"`
	FontType string `json:"fontType,omitempty"`
	IsSubtle bool   `json:"isSubtle,omitempty"`
}

var cardColors = map[v1alpha1.NotificationEvent]string{
	v1alpha1.EventFailed: "attention", v1alpha1.EventStalled: "attention", v1alpha1.EventRolledBack: "attention",
	v1alpha1.EventRecovered: "good", v1alpha1.EventSucceeded: "good",
}

// teams is an Adaptive Card for a Workflows webhook. It is made of TextRuns, as TextBlocks and FactSets read Markdown.
func (l letter) teams() teamsMessage {
	card := adaptiveCard{
		Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Type: "AdaptiveCard", Version: "1.2",
	}
	for _, run := range []textRun{
		{Text: l.title(), Weight: "bolder", Color: cardColors[l.Event]},
		{Text: inert(l.Message)},
		{Text: l.Command, FontType: "monospace"},
		{Text: l.details(), IsSubtle: true},
	} {
		if run.Text != "" {
			run.Type = "TextRun"
			card.Body = append(card.Body, richText{Type: "RichTextBlock", Inlines: []textRun{run}})
		}
	}
	return teamsMessage{Type: "message", Attachments: []teamsAttachment{
		{ContentType: "application/vnd.microsoft.card.adaptive", Content: card},
	}}
}
