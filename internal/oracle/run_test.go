package oracle

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/engine"
	_ "github.com/weir-dsms/weir/internal/format/csv"
	_ "github.com/weir-dsms/weir/internal/format/jsonl"
)

// settings are the choices that must not change a result.
type settings struct {
	Workers, BatchRows, ChunkBytes, SortBudget int
	// SuspendAt, if not zero, is the row after which the run is suspended and resumed.
	SuspendAt int64
}

// newSettings returns the defaults on one worker, some random settings, and some more with a suspension.
func newSettings(t *tape) []settings {
	all := []settings{{Workers: 1}}
	for _, suspendAt := range []int64{0, 1 + t.between(0, t.below(40))} {
		all = append(all, settings{
			Workers: 1 + t.below(4), BatchRows: pick(t, 1, 2, 3, 16, 2048), ChunkBytes: pick(t, 16, 40, 100, 300, 0),
			SortBudget: pick(t, 0, 0, 1, 500), SuspendAt: suspendAt,
		})
	}
	return all
}

// patience is how long a run may take before it counts as hung.
const patience = 2 * time.Minute

func (s settings) run(script, emit string) (output string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var before, after strings.Builder
	var checkpoint *engine.Checkpoint
	c := engine.Config{Stdout: &before, Emit: emit, Workers: s.Workers, BatchRows: s.BatchRows, ChunkBytes: s.ChunkBytes, SortBudget: s.SortBudget}
	if s.SuspendAt > 0 {
		c.Suspend = func(rows int64) *engine.Checkpoint {
			if rows >= s.SuspendAt && checkpoint == nil {
				checkpoint = &engine.Checkpoint{}
			}
			return checkpoint
		}
	}
	err = engine.Run(ctx, c, "", script)
	if err != nil || checkpoint == nil {
		return before.String(), err
	}
	c.Stdout, c.Suspend, c.Resume, c.Workers = &after, nil, checkpoint, s.Workers%4+1
	err = engine.Run(ctx, c, "", script)
	if before.Len() == 0 {
		return after.String(), err
	}
	_, rest, _ := strings.Cut(after.String(), "\n") // the header comes again
	return before.String() + rest, err
}

// check runs the script under all the settings, with its files in folder.
func (p *problem) check(folder string, all []settings) error {
	for _, f := range p.used {
		if err := os.WriteFile(filepath.Join(folder, f.path()), []byte(f.contents(p.notation)), 0o600); err != nil {
			return err
		}
	}
	script := p.script(folder, p.query)
	for _, emit := range slices.Sorted(maps.Keys(p.answers)) {
		var first string
		for i, s := range all {
			output, err := s.run(script, emit)
			if err == nil && (i == 0 || output != first) {
				err = p.answers[emit].checkCSV(p.notation, output)
			}
			if i == 0 {
				first = output
			} else if err == nil && output != first {
				err = fmt.Errorf("the order depends on the settings\nwith %+v: %q\nhere: %q", all[0], first, output)
			}
			if err != nil {
				return fmt.Errorf("%w\nweir run --emit %s query.sql # %+v", err, emit, s)
			}
		}
	}
	return nil
}

// files returns a shell script that writes the problem's files.
func (p *problem) files() string {
	const format = "cat > %s <<'END'\n%sEND\n"
	written := each(p.used, func(f *file) string { return fmt.Sprintf(format, f.path(), f.contents(p.notation)) })
	return strings.Join(written, "") + fmt.Sprintf(format, "query.sql", p.script("", p.query))
}
