package notify

import (
	"strings"
	"unicode/utf8"
)

// maxSlackText is Slack's bound on a text object.
const maxSlackText = 3000

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

type slackMessage struct {
	// Text is what a phone or a screen reader shows.
	Text        string       `json:"text"`
	Blocks      []slackBlock `json:"blocks"`
	Markdown    bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
}

type slackBlock struct {
	Type     string      `json:"type"`
	Text     *slackText  `json:"text,omitempty"`
	Elements []slackText `json:"elements,omitempty"`
}

type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitempty"`
	Verbatim bool   `json:"verbatim,omitempty"`
}

// slack is a message for an incoming webhook. Only the command, which holds no free text, is formatted.
func (l letter) slack() slackMessage {
	blocks := []slackBlock{{Type: "section", Text: slackPlain(l.title())}}
	if l.Message != "" {
		blocks = append(blocks, slackBlock{Type: "section", Text: slackPlain(inert(l.Message))})
	}
	command := slackText{Type: "mrkdwn", Text: "Next: `" + slackEscape(l.Command) + "`", Verbatim: true}
	return slackMessage{
		Text: slackEscape(l.title() + ": " + inert(l.Message)),
		Blocks: append(blocks,
			slackBlock{Type: "section", Text: &command},
			slackBlock{Type: "context", Elements: []slackText{*slackPlain(l.details())}}),
	}
}

func slackPlain(text string) *slackText {
	return &slackText{Type: "plain_text", Text: slackEscape(text), Emoji: new(false)}
}

// slackEscape also keeps the bound, which escapes count toward.
func slackEscape(text string) string {
	var escaped strings.Builder
	length := 0
	for _, r := range text {
		part := slackEscapes.Replace(string(r))
		if length += utf8.RuneCountInString(part); length > maxSlackText {
			break
		}
		escaped.WriteString(part)
	}
	return escaped.String()
}
