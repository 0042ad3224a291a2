package simulation

import "slices"

// stories draws up to two of the episodes that take long. Each stands in for two others.
func (d *drawing) stories() []func() {
	stories := []func(){d.migrate, d.adopt, d.restoreState, d.freezeLeader}
	d.Shuffle(len(stories), func(i, j int) { stories[i], stories[j] = stories[j], stories[i] })
	return stories[:d.IntN(3)]
}

// atRest reports whether the last edition has been waited for.
func (d *drawing) atRest() bool { return d.rested == len(d.editions) }

// migrate ends at rest: a rollback to a revision that writes v1 could not work, since CRDs stay as they are.
func (d *drawing) migrate() {
	if !d.atRest() || d.last().owner(firstWidget) == nil {
		d.change(definitionsComponent, widgetsComponent)
		d.settle()
	}
	d.storesV2 = len(d.editions) + 1
	d.change(definitionsComponent)
	if d.oneIn(2) {
		d.settle()
	}
	d.dropsV1 = len(d.editions) + 1
	d.change(definitionsComponent, widgetsComponent)
	d.settle()
}

func (d *drawing) adopt() {
	objects := []id{{"Deployment", "legacy"}, {"ConfigMap", "legacy"}}
	legacy := component{name: "legacy", phase: 1 + d.IntN(4), declared: objects}
	d.catalogue, d.adopting = append(d.catalogue, legacy), append(d.adopting, legacy.name)
	d.add(preinstall{objects})
	d.change(legacy.name)
	if d.oneIn(2) {
		d.settle()
	}
}

// install may find the chart installed by Helm.
func (d *drawing) install() {
	if !d.oneIn(4) {
		d.change()
		return
	}
	d.adopting = append(d.adopting, chartComponent)
	d.add(helmInstall{})
	d.change(chartComponent)
}

// restoreState mostly goes from rest to rest, where the old state is whole and every object has moved on from it.
func (d *drawing) restoreState() {
	calm := !d.oneIn(4)
	if calm && !endsAtRest(d.steps) {
		d.change()
		d.settle()
	}
	d.add(backUp{withCA: d.mayLoseCA})
	if d.oneIn(2) {
		d.add(rotate{})
	}
	d.change()
	if calm {
		d.settle()
	}
	// An operator that runs takes no notice of the Secrets until it has something to write.
	d.add(restore{whileDown: d.oneIn(2)}, drift{object: d.catalogue[0].declared[0]}, reconcile{})
	d.mishap()
}

func endsAtRest(steps []step) bool {
	_, rests := steps[len(steps)-1].(useData)
	return rests
}

func (d *drawing) freezeLeader() {
	if !d.atRest() {
		d.change() // The leader proves itself by a reconcile, which would undo a rollback.
	}
	start := len(d.steps)
	d.change()
	d.settle()
	meanwhile := slices.Clone(d.steps[start:])
	d.steps = append(d.steps[:start], freezeLeader{meanwhile})
}
