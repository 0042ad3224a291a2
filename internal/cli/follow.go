package cli

import (
	"context"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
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

// subjects are what is followed: bundles, fleets or both.
type subjects struct {
	bundles, fleets bool
	// name, if set, is that of the only one, and argument names it in a command.
	name, argument string
}

// world holds the subjects that exist, by name.
type world struct {
	bundles map[string]*v1alpha1.PlatformBundle
	fleets  map[string]*v1alpha1.PlatformFleet
}

// director picks what to show, and says whether to stop.
type director func(world) (shown view.Scene, done bool)

// follow shows its subjects until direct is done or ctx ends. It returns the last scene. Only the first request's
// failure is an error: after that it keeps trying, and says so.
func (c *bundleClient) follow(
	ctx context.Context, followed subjects, display view.Display, direct director,
) (scene view.Scene, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer func() { display.Finish(scene, time.Now()) }()
	frames := time.NewTicker(view.FrameEvery)
	defer frames.Stop()

	var (
		bundles   <-chan sighting[*v1alpha1.PlatformBundle]
		fleets    <-chan sighting[*v1alpha1.PlatformFleet]
		live      world
		doubt     = operatorDoubt{client: c}
		connected bool
		lost      error
	)
	if followed.bundles {
		bundles = c.observe(ctx, followed.name)
	}
	if followed.fleets {
		fleets = c.fleets.observe(ctx, followed.name)
	}
	for {
		news := true
		select {
		case <-ctx.Done():
			return scene, context.Cause(ctx)
		case <-frames.C:
			news = false
		case seen := <-bundles:
			live.bundles, lost = seen.objects, seen.err
		case seen := <-fleets:
			live.fleets, lost = seen.objects, seen.err
		}
		if lost != nil && !connected {
			return scene, lost
		}
		if news && followed.bundles == (live.bundles != nil) && followed.fleets == (live.fleets != nil) {
			var done bool
			if scene, done = direct(live); done {
				return scene, nil
			}
			connected = true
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
	case !awaitsOperator(scene):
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

func awaitsOperator(scene view.Scene) bool {
	return slices.ContainsFunc(scene.Bundles, func(b view.Bundle) bool { return !isAnswered(b) }) ||
		slices.ContainsFunc(scene.Fleets, func(f report.Fleet) bool { return f.State == report.Pending })
}

// noDisplay is for waits that end with a sentence of their own.
type noDisplay struct{}

func (noDisplay) Show(view.Scene, time.Time)   {}
func (noDisplay) Finish(view.Scene, time.Time) {}
