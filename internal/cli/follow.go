package cli

import (
	"context"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
)

// operatorPatience is how long the operator may be silent before the user is told what may be wrong.
const operatorPatience = 10 * time.Second

// display returns a live tree on a terminal, and plain lines anywhere else.
func (e *Env) display() view.Display {
	if e.Terminal() {
		return view.NewScreen(e.Out, e.Size, e.Color())
	}
	return view.NewLog(e.Out)
}

// director picks what to show of the bundles that exist, and says whether to stop.
type director func(map[string]*v1alpha1.PlatformBundle) (shown []view.Bundle, done bool)

// follow shows one bundle, or all if name is empty, until direct is done or ctx ends. It returns the last scene. Only
// the first request's failure is an error: after that it keeps trying, and says so.
func (c *bundleClient) follow(
	ctx context.Context, name string, display view.Display, direct director,
) (scene view.Scene, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer func() { display.Finish(scene, time.Now()) }()
	frames := time.NewTicker(view.FrameEvery)
	defer frames.Stop()

	var (
		sightings = c.observe(ctx, name)
		doubt     = operatorDoubt{client: c}
		connected bool
		lost      error
	)
	for {
		select {
		case <-ctx.Done():
			return scene, context.Cause(ctx)
		case <-frames.C:
		case seen := <-sightings:
			lost = seen.err
			if lost != nil && !connected {
				return scene, lost
			}
			if lost == nil {
				shown, done := direct(seen.bundles)
				connected, scene = true, view.Scene{Bundles: shown}
				if done {
					return scene, nil
				}
			}
		}
		scene.Notice = doubt.notice(ctx, scene)
		if lost != nil {
			scene.Notice = "Trying to reconnect: " + lost.Error()
		}
		if connected {
			display.Show(scene, time.Now())
		}
	}
}

// operatorDoubt looks for the operator once a bundle has been Pending for a while.
type operatorDoubt struct {
	client  *bundleClient
	since   time.Time
	finding chan string
	found   string
}

func (d *operatorDoubt) notice(ctx context.Context, scene view.Scene) string {
	switch {
	case !awaitsOperator(scene.Bundles):
		*d = operatorDoubt{client: d.client}
	case d.since.IsZero():
		d.since = time.Now()
	case d.finding == nil && time.Since(d.since) > operatorPatience:
		finding, client := make(chan string, 1), d.client
		d.finding = finding
		go func() { finding <- client.explainSilence(ctx) }()
	}
	select {
	case d.found = <-d.finding:
	default:
	}
	return d.found
}

func awaitsOperator(bundles []view.Bundle) bool {
	for _, b := range bundles {
		if b.Verdict().State == view.Pending {
			return true
		}
	}
	return false
}

// noDisplay is for waits that end with a sentence of their own.
type noDisplay struct{}

func (noDisplay) Show(view.Scene, time.Time)   {}
func (noDisplay) Finish(view.Scene, time.Time) {}
