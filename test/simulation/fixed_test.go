package simulation

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/platformbundle/operator/test/corpus"
)

var everyKindOfStep = []string{
	"submit", "settle", "awaitFailure", "uninstall", "rollBack", "rotate", "useData", "hold", "drift", "loseState",
	"inject", "dropWatches", "stallWatches", "kill", "restartServer", "preinstall", "helmInstall", "freezeLeader",
	"migration", "restore while down", "restore while running",
}

func kindsOf(steps []step) (kinds []string) {
	for i, s := range steps {
		kind := strings.TrimPrefix(fmt.Sprintf("%T", s), "simulation.")
		switch s := s.(type) {
		case freezeLeader:
			kinds = append(kinds, kindsOf(s.meanwhile)...)
		case restore:
			if !endsAtRest(steps[:i]) {
				continue // It may find nothing to take back.
			}
			kind += map[bool]string{true: " while down", false: " while running"}[s.whileDown]
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

func untaken(first, count int) []string {
	var taken []string
	for seed := range count {
		s := draw(uint64(first + seed))
		if taken = append(taken, kindsOf(s.steps)...); s.dropsV1 > 0 {
			taken = append(taken, "migration")
		}
	}
	return slices.DeleteFunc(slices.Clone(everyKindOfStep), func(kind string) bool { return slices.Contains(taken, kind) })
}

func TestTheFixedSeedsTakeEveryKindOfStep(t *testing.T) {
	rules, err := os.ReadFile(filepath.Join(corpus.RepoRoot(), "hack", "make", "soak.mk"))
	if err != nil {
		t.Fatal(err)
	}
	fixed := regexp.MustCompile(`call simulate,race,(\d+),(\d+),`).FindStringSubmatch(string(rules))
	if fixed == nil {
		t.Fatal("soak.mk names no fixed seeds")
	}
	first, _ := strconv.Atoi(fixed[1])
	count, _ := strconv.Atoi(fixed[2])
	if missing := untaken(first, count); len(missing) > 0 {
		t.Errorf("no seed of make test-faults takes %q: choose others in soak.mk", missing)
	}
}
