package watch

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/model/live"
)

var key = types.NamespacedName{Name: "x"}

// play feeds in a script about one object. Each step is a verb and a resource version.
func play(t *testing.T, f *feed, script string) {
	t.Helper()
	for step := range strings.SplitSeq(script, ", ") {
		verb, version, _ := strings.Cut(step, " ")
		object := &live.Object{Key: key, ResourceVersion: version}
		switch verb {
		case "response":
			f.record(object)
		case "event", "deleted":
			f.observe(object, verb == "deleted")
		case "listed":
			f.replace([]*live.Object{object}, version)
		case "unlisted":
			f.replace(nil, version)
		case "fails":
			f.report(errors.New("down"))
		case "works":
			f.report(nil)
		default:
			t.Fatalf("unknown step %q", step)
		}
	}
}

func versionOf(object *live.Object) string {
	if object == nil {
		return "none"
	}
	return object.ResourceVersion
}

func TestFeedKeepsTheNewestOfResponsesEventsAndListings(t *testing.T) {
	for _, c := range []struct {
		script, want string
		state        State
	}{
		{"works", "none", Starting},
		{"response 5", "5", Current},
		{"listed 9, response 10", "10", Current},
		{"listed 1, response 5, event 3", "5", Current},
		{"listed 1, response 5, event 5, event 6", "6", Current},
		{"listed 1, event 6, response 5", "6", Current},
		{"listed 1, response 6, response 5", "6", Current},
		{"listed 1, deleted 6, response 5", "none", Current},
		{"listed 1, response 5, deleted 3", "5", Current},
		{"listed 1, response 5, deleted 6", "none", Current},
		{"response 5, unlisted 4", "5", Current},
		{"response 5, listed 3, event 4", "5", Current},
		{"response 5, listed 6", "6", Current},
		{"response 5, unlisted 6", "none", Current},
		{"response 5, unlisted 6, event 7", "7", Current},
		{"unlisted 6, response 5", "none", Current},
		{"listed unordered-a, response unordered-b", "unordered-a", Current},
		{"listed unordered-b, event unordered-a", "unordered-a", Current},
		{"listed 1, fails", "none", Broken},
		{"listed 1, fails, works", "1", Current},
		{"fails, listed 2", "2", Current},
	} {
		f := newFeed(func(_, _ *live.Object) {}, func() {})
		play(t, f, c.script)
		if object, state := f.get(key); versionOf(object) != c.want || state != c.state {
			t.Errorf("%s: got %s in state %d, want %s in state %d", c.script, versionOf(object), state, c.want, c.state)
		}
	}
}

func TestFeedAnnouncesOnlyWhatItTakes(t *testing.T) {
	var calls []string
	f := newFeed(
		func(before, after *live.Object) { calls = append(calls, versionOf(before)+" to "+versionOf(after)) },
		func() { calls = append(calls, "settled") })
	play(t, f, "listed 1, works, response 5, event 3, deleted 6, response 5, fails, fails, works")
	NewWithT(t).Expect(calls).To(Equal([]string{"settled", "1 to 5", "5 to none", "settled", "settled"}))
}

func TestFeedThatNeverStartsIsBroken(t *testing.T) {
	f := newFeed(nil, nil)
	f.started = f.started.Add(-2 * startLimit)
	_, state := f.get(key)
	NewWithT(t).Expect(state).To(Equal(Broken))
}
