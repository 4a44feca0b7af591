package oracle

import (
	"flag"
	"fmt"
	"regexp"
	"testing"
	"time"
)

var (
	seeds     = flag.Uint64("seeds", 400, "how many random queries to try")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first")
	failures  = flag.Int("failures", 3, "stop after this many failures")
	show      = flag.Bool("show", false, "print each problem before it is run, to see one that kills the process")
	avoid     = flag.String("avoid", "^$", "pass over the scripts that match this `regexp`, to look beyond a known fault")
)

// The purposes of a seed's tapes.
const (
	forData = iota
	forSettings
	forQuery
)

// draw poses a seed's problem. Many random queries have no result, which shows little, so it tries a few.
func draw(seed uint64, portable bool) (p *problem) {
	data := newDataset(newTape(seed, forData))
	for attempt := uint64(0); attempt < 3 && (p == nil || p.empty()); attempt++ {
		p = pose(&generator{tape: newTape(seed, forQuery+attempt), dataset: data, portable: portable})
	}
	return p
}

// search checks a problem for each seed, and reports those that fail once they are shrunk.
func search(t *testing.T, portable bool, check func(p *problem, seed uint64) error) {
	avoided := regexp.MustCompile(*avoid)
	var failed, costly, empty int
	if testing.Short() {
		*seeds = min(*seeds, 100)
	}
	for seed := *firstSeed; seed < *firstSeed+*seeds && failed < *failures; seed++ {
		p := draw(seed, portable)
		if p == nil {
			costly++
			continue
		}
		try := func(p *problem) error {
			if avoided.MatchString(p.script("", p.query)) {
				return nil
			}
			return check(p, seed)
		}
		if *show {
			fmt.Printf("seed %d\n%s", seed, p.files())
		}
		empty += when(p.empty(), 1)
		if err := try(p); err != nil {
			failed++
			f := failure{trial{p.choices, p.dataset, portable, try}, p, err}
			f.shrink(3 * time.Second)
			t.Errorf("seed %d: %v\n%sTo repeat: go test ./internal/oracle -tags integration -run %s -first-seed %[1]d -seeds 1", seed, f.err, f.problem.files(), t.Name())
		}
	}
	t.Logf("%d queries had no result, and %d were too costly to evaluate", empty, costly)
	if idle := uint64(empty + costly); *seeds >= 100 && idle > *seeds/4 {
		t.Errorf("%d of %d queries had no result to compare", idle, *seeds)
	}
}

func (p *problem) empty() bool {
	for _, a := range p.answers {
		if len(a.runs) > 0 {
			return false
		}
	}
	return true
}

func TestEngineAgreesWithEvaluator(t *testing.T) {
	folder := t.TempDir()
	search(t, false, func(p *problem, seed uint64) error { return p.check(folder, newSettings(newTape(seed, forSettings))) })
}
