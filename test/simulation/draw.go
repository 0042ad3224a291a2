package simulation

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

// drawing is a script that is being drawn.
type drawing struct {
	*script
	*rand.Rand
	// catalogue holds every component that an edition may have, the first of which is in all of them.
	catalogue []component
	// mayLoseCA rules out deleting the issued Secret. With both gone, no root is left to rotate away from.
	mayLoseCA bool
	// rested is the last edition that was waited for.
	rested int
}

// draw returns the same script for the same seed.
func draw(seed uint64) *script {
	d := &drawing{script: &script{name: fmt.Sprint("sim", seed)}, Rand: rand.New(rand.NewPCG(seed, 0))}
	d.historyLimit = pick(d, []int32{1, 2, 3, 10})
	d.onFailure = pick(d, []v1alpha1.FailurePolicy{v1alpha1.FailurePolicyRetry, v1alpha1.FailurePolicyRollback})
	d.mayLoseCA = d.oneIn(2)
	d.catalogue = []component{
		{name: "base", phase: 1, declared: []id{{"Deployment", "base"}}},
		{name: definitionsComponent, phase: 1, declared: []id{d.definition()}},
		{name: "storage", phase: 1 + d.IntN(2), declared: []id{{claimKind, "data"}, {"StatefulSet", "database"}}},
		{name: webhookComponent, phase: 1 + d.IntN(3), declared: []id{webhookService, {"Deployment", "guard"}, {webhookKind, d.name}}},
		{name: chartComponent, phase: 2 + d.IntN(2), declared: []id{app}},
		{name: widgetsComponent, phase: 3 + d.IntN(2), declared: []id{firstWidget, {widgetKind, "second"}}},
		{name: "agents", phase: 4, declared: []id{{"DaemonSet", "agent"}}},
	}
	d.install()
	if !d.oneIn(4) {
		d.settle()
	}
	episodes := d.stories()
	episodes = append(episodes, slices.Repeat([]func(){d.episode}, 5+d.IntN(3)-2*len(episodes))...)
	d.Shuffle(len(episodes), func(i, j int) { episodes[i], episodes[j] = episodes[j], episodes[i] })
	for _, episode := range episodes {
		episode()
	}
	d.change()
	d.settle()
	if d.oneIn(3) {
		d.uninstall()
	}
	return d.script
}

func pick[T any](d *drawing, from []T) T { return from[d.IntN(len(from))] }

func (d *drawing) oneIn(n int) bool  { return d.IntN(n) == 0 }
func (d *drawing) add(steps ...step) { d.steps = append(d.steps, steps...) }
func (d *drawing) last() edition     { return d.edition(len(d.editions)) }

func (d *drawing) upTo(longest time.Duration) time.Duration {
	return time.Duration(d.Int64N(int64(longest))).Round(time.Millisecond)
}

func (d *drawing) episode() {
	switch n := d.IntN(20); {
	case n < 5:
		d.change()
	case n < 9:
		d.drift()
		d.drift()
	case n < 12:
		d.add(rotate{})
		d.mishap()
	case n < 15:
		contents := [][]string{{"ledger"}, {"release"}, {"ledger", "release"}}
		if d.mayLoseCA {
			contents = append(contents, []string{"authorities"}, []string{"ledger", "release", "authorities"})
		}
		d.add(loseState{contents: pick(d, contents), whileDown: d.oneIn(2)})
	case n < 16:
		// Where this leads depends on how far the rollout has come, so the model waits for the next change.
		d.change()
		d.add(rollBack{})
		d.mishap()
	case n < 19:
		d.rollBackFromRest()
	default:
		d.uninstall()
		d.change()
	}
}

func (d *drawing) settle() {
	d.rested = len(d.editions)
	d.add(settle{goal{runs: d.rested}}, useData{})
}

func (d *drawing) rollBackFromRest() {
	d.change()
	d.settle()
	good := len(d.editions)
	e := d.nextEdition()
	fails := d.oneIn(2)
	if fails {
		c := &e.components[d.IntN(len(e.components))]
		c.declared, c.stamp = append(slices.Clone(c.declared), refused), e.number
	}
	d.submit(e)
	if !fails {
		d.settle()
	}
	if !fails || d.onFailure != v1alpha1.FailurePolicyRollback {
		if fails {
			d.add(awaitFailure{})
		}
		d.add(rollBack{})
		d.mishap()
	}
	d.rested = good
	d.add(settle{goal{runs: good, rolledBack: true}})
}

func (d *drawing) uninstall() {
	d.add(uninstall{pick(d, []v1alpha1.DeletionPolicy{
		v1alpha1.DeletionPolicyDelete, v1alpha1.DeletionPolicyDelete, v1alpha1.DeletionPolicyPurge, v1alpha1.DeletionPolicyOrphan,
	})})
	d.mishap()
	d.add(settle{})
}

func (d *drawing) change(changed ...string) { d.submit(d.nextEdition(changed...)) }

func (d *drawing) submit(e edition) {
	d.editions = append(d.editions, e)
	// A phase that is ready at once would hide a next one that does not wait.
	slow := slices.DeleteFunc(e.objects(), func(object id) bool {
		return forms[object.kind].body != workloadBody && !object.isHook() || e.owner(object).stamp != e.number
	})
	if len(slow) > 0 {
		d.add(hold{pick(d, slow), d.upTo(4 * time.Second)})
	}
	d.add(submit{e.number})
	d.mishap()
	d.mishap()
}

// nextEdition adds, drops and changes components, and moves three ConfigMaps into, among and out of them. The
// components that are named are present, and change.
func (d *drawing) nextEdition(changed ...string) edition {
	var before edition
	if len(d.editions) > 0 {
		before = d.last()
	}
	e := edition{number: before.number + 1}
	for i, c := range d.catalogue {
		present := !d.oneIn(8) || slices.Contains(changed, c.name)
		if c.name == widgetsComponent {
			present = present && e.owner(d.definition()) != nil
		}
		if present || i == 0 {
			e.components = append(e.components, c)
		}
	}
	for _, name := range []string{"red", "green", "blue"} {
		object, home := id{"ConfigMap", name}, pick(d, d.catalogue).name
		if old := before.owner(object); old != nil && !d.oneIn(3) {
			home = old.name
		}
		if at := slices.IndexFunc(e.components, func(c component) bool { return c.name == home }); at >= 0 && !d.oneIn(5) {
			e.components[at].declared = append(slices.Clone(e.components[at].declared), object)
		}
	}
	surelyChanged := d.IntN(len(e.components))
	for i, c := range e.components {
		e.components[i].stamp = e.number
		old, mayStay := before.owner(c.declared[0]), i != surelyChanged && !slices.Contains(changed, c.name)
		if old != nil && slices.Equal(old.declared, c.declared) && mayStay && d.oneIn(2) {
			e.components[i].stamp = old.stamp
		}
	}
	slices.SortStableFunc(e.components, func(a, b component) int { return cmp.Compare(a.phase, b.phase) })
	return e
}

func (d *drawing) drift() {
	object := pick(d, d.last().objects())
	switch {
	case object.isHook(), object == tlsSecret && d.mayLoseCA:
	case object.kind == "Secret":
		d.add(drift{object: object, remove: true})
	default:
		d.add(drift{object: object, remove: !object.holdsData() && d.oneIn(2)})
	}
	d.mishap()
}

// mishap draws a fault, which strikes every seed of the batch, and the time until the next step.
func (d *drawing) mishap() {
	switch n := d.IntN(200); {
	case n < 80:
		kinds := []apiproxy.Fault{apiproxy.Conflict, apiproxy.Throttled, apiproxy.ServerError, apiproxy.LostResponse, apiproxy.LostResponse}
		var faults []apiproxy.Fault
		for range 1 + d.IntN(3) {
			faults = append(append(faults, make([]apiproxy.Fault, d.IntN(8))...), pick(d, kinds))
		}
		d.add(inject{faults})
	case n < 88:
		d.add(dropWatches{expire: d.oneIn(2)})
	case n < 98:
		d.add(stallWatches{d.upTo(2 * time.Second)})
	case n < 109:
		d.add(kill{afterWrites: d.IntN(12)})
	case n < 110:
		d.add(restartServer{})
	}
	if d.oneIn(2) {
		d.add(pause{d.upTo(1500 * time.Millisecond)})
	}
}
