package notify

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func failure(message string) letter {
	return letter{
		v1alpha1.Notification{
			Number: 1, Event: v1alpha1.EventFailed, Time: metav1.NewTime(time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)),
			Revision: 7, Versions: "db 1 to 2", Reason: "PhaseTimedOut", Message: message, Command: "kubectl bundle status db",
		},
		Subject{Cluster: "eu 1", Kind: "PlatformBundle", Name: "db", UID: "u"},
	}
}

func TestPayloads(t *testing.T) {
	const title, details = "PlatformBundle db has failed on cluster eu 1", "Revision 7 · db 1 to 2 · PhaseTimedOut · 2026-01-02 03:04:05 UTC"
	l := failure("a < b")
	for form, want := range map[v1alpha1.ReceiverType]string{
		v1alpha1.ReceiverSlack: `{"text": "` + title + `: a &lt; b", "mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
			"blocks": [
			{"type": "section", "text": {"type": "plain_text", "emoji": false, "text": "` + title + `"}},
			{"type": "section", "text": {"type": "plain_text", "emoji": false, "text": "a &lt; b"}},
			{"type": "section", "text": {"type": "mrkdwn", "verbatim": true, "text": "Next: \u0060kubectl bundle status db\u0060"}},
			{"type": "context", "elements": [{"type": "plain_text", "emoji": false, "text": "` + details + `"}]}]}`,
		v1alpha1.ReceiverTeams: `{"type": "message", "attachments": [{
			"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null, "content": {
			"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2", "body": [
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "weight": "bolder", "color": "attention", "text": "` + title + `"}]},
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "a < b"}]},
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "fontType": "monospace", "text": "kubectl bundle status db"}]},
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "isSubtle": true, "text": "` + details + `"}]}]}}]}`,
		v1alpha1.ReceiverWebhook: `{"specversion": "1.0", "id": "` + l.id() + `", "source": "/clusters/eu%201/platformbundles/db",
			"type": "io.platformbundle.bundle.failed", "subject": "db", "time": "2026-01-02T03:04:05Z",
			"datacontenttype": "application/json", "data": {"event": "Failed", "cluster": "eu 1", "kind": "PlatformBundle",
			"name": "db", "revision": 7, "versions": "db 1 to 2", "reason": "PhaseTimedOut", "message": "a < b",
			"command": "kubectl bundle status db"}}`,
	} {
		g := NewWithT(t)
		body, _, err := l.encode(form)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(body).To(MatchJSON(want), string(form))
	}
}

func TestUsersTextStaysText(t *testing.T) {
	g := NewWithT(t)
	l := failure("<!channel> <@U1> @here <at>Ann</at> [fix](https://example.com) {{DATE(1)}} WWW.example.com @Channel <AT>Bo</AT> " +
		"\x1b[2J\u202e")
	l.Cluster, l.Versions = l.Message, l.Message
	slack := l.slack()
	for _, text := range []string{slack.Text, slack.Blocks[0].Text.Text, slack.Blocks[1].Text.Text, slack.Blocks[3].Elements[0].Text} {
		g.Expect(text).To(And(ContainSubstring("&lt;!channel&gt;"), Not(MatchRegexp(`(?i)[<>\x1b\x{202e}]|@here|@channel|://|www\.`))))
	}
	for _, block := range l.teams().Attachments[0].Content.Body {
		g.Expect(block.Inlines[0].Text).NotTo(MatchRegexp(`(?i)<at>|www\.|\]\(|://|\{\{|\x1b`))
	}
	g.Expect(failure(strings.Repeat("&", maxMessage)).slack().Blocks[1].Text.Text).To(
		Equal(strings.Repeat("&amp;", 600)))
}

// The example is the one that the libraries of Standard Webhooks test with.
func TestSignature(t *testing.T) {
	g := NewWithT(t)
	e, err := readEndpoint(map[string][]byte{
		"url": []byte("\ufeffhttps://example.com/hook\r\n"), "signingKey": []byte("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw\n"),
	}, false)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(e.url.String()).To(Equal("https://example.com/hook"))
	g.Expect(signature(e.signingKey, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", []byte(`{"test": 2432232314}`))).
		To(Equal("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="))
}

func TestABadSecretIsNotQuoted(t *testing.T) {
	for want, secret := range map[string]map[string][]byte{
		"no key url":           {"address": []byte("https://example.com/hunter2")},
		"not an http or https": {"url": []byte("example.com/hunter2")},
		"correct it":           {"url": []byte("https://example.com/%hunter2")},
		"not base64":           {"url": []byte("https://example.com"), "signingKey": []byte("whsec_hunter2!")},
		"PEM":                  {"url": []byte("https://example.com"), "ca.crt": []byte("hunter2")},
	} {
		_, err := readEndpoint(secret, false)
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("hunter2")))))
	}
}

func TestTheDocumentedExampleWorksWithOrWithoutQuotes(t *testing.T) {
	g := NewWithT(t)
	page, err := os.ReadFile("../../docs/notifications.md")
	g.Expect(err).NotTo(HaveOccurred())
	example := regexp.MustCompile("(?s)```yaml(.*?)```").FindStringSubmatch(string(page))[1]
	for _, text := range []string{example, strings.ReplaceAll(example, `"on"`, "on")} {
		var bundle v1alpha1.PlatformBundle
		g.Expect(yaml.UnmarshalStrict([]byte(text), &bundle)).To(Succeed())
		g.Expect(bundle.Spec.Notify[0].GetOn()).NotTo(ContainElement(v1alpha1.EventSucceeded))
		g.Expect(bundle.Spec.Notify[1].GetOn()).To(ContainElement(v1alpha1.EventSucceeded))
	}
}
