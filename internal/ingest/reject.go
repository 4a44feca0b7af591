package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/value"
)

// A Reject is a row that is missing from some result.
type Reject struct {
	File string
	Line int64
	// Row is the row as it was in the input or, if that is binary, as a JSON object.
	Row []byte
	// Problem says what is wrong, and Fix what would put it right.
	Problem, Fix string
	Late         bool
	// Admitted says that a late row still counts in the results that had not been given.
	Admitted bool
	// Last says that rows that came after it in its file are missing too.
	Last bool
	// Skipped says that the user chose to go on without such rows.
	Skipped bool
}

func (r *Reject) Error() string {
	message := r.Problem
	if r.File != "" {
		message = fmt.Sprintf("%s, line %d: %s", r.File, r.Line, message)
	}
	if r.Fix != "" {
		message += "\n  hint: " + r.Fix
	}
	return message
}

type reject struct {
	Reject
	start int
	fatal bool
}

// SkipHint is the way past any row that cannot be used.
const SkipHint = "--on-error skip goes on, and keeps such rows in a file"

// note rejects the row that starts at the given offset as unreadable.
func (d *decoder) note(start int, problem, fix string) {
	fatal := d.source.OnError == source.Fail || d.source.OnError == "" && !d.source.Live
	if fatal && fix != "" {
		fix += ", or "
	}
	if fatal {
		fix += SkipHint
	}
	r := Reject{Problem: problem, Fix: fix, Skipped: d.source.OnError == source.Skip}
	d.job.rejects = append(d.job.rejects, reject{Reject: r, start: start, fatal: fatal})
}

func (d *decoder) startOf(index column.Time) int { return int(d.decoded.Starts[index]) }

func (d *decoder) fieldName(c int) string { return strings.Join(d.request.Fields[c].Path, ".") }

func (d *decoder) noteBad(bad format.BadRow) {
	const longest = 80
	if bad.Field < 0 {
		d.note(bad.Start, "the row "+bad.Reason, "")
		d.job.rejects[len(d.job.rejects)-1].Last = bad.Lost > 0
		return
	}
	name, text := d.fieldName(bad.Field), bad.Value
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	d.note(bad.Start, fmt.Sprintf("column %s: %s %s", name, strconv.Quote(text), bad.Reason), d.widening(bad))
}

// widening says how to give a column the least type that would take a value, or nothing if no type would serve.
func (d *decoder) widening(bad format.BadRow) string {
	field, name, wider := d.request.Fields[bad.Field], d.fieldName(bad.Field), column.Text
	if _, isNumber := value.ParseFloat(bad.Value); isNumber && field.Type == column.Int && strings.Contains(bad.Value, ".") {
		wider = column.Float
	}
	switch {
	case field.Type == column.Text || wider == column.Text && bad.Field == d.timeColumn:
		return ""
	case len(d.source.Columns) > 0 && len(field.Path) == 1:
		return fmt.Sprintf("declare %s as %s", name, wider)
	}
	return fmt.Sprintf("--type %s would read it", source.ShellWord(name+"="+wider.String()))
}

// noteUncut rejects a job whose data is not whole rows.
func (d *decoder) noteUncut() {
	j := d.job
	d.note(0, j.Fault.Error(), "")
	r := &j.rejects[0]
	r.File, r.Line, r.Row = j.File.Name, j.Start.Lines+1, j.Data
	r.Last = errors.Is(j.Fault, source.ErrDamaged)
}

func (d *decoder) noteFault(index column.Time, err error) error {
	d.note(d.startOf(index), err.Error(), "")
	return nil
}

func (d *decoder) noteNull(index column.Time, c int) {
	d.note(d.startOf(index), fmt.Sprintf("column %s is NULL, but was declared NOT NULL", d.fieldName(c)), "")
}

func (d *decoder) noteTimeless(b *column.Batch, row int) bool {
	v, name := &b.Cols[d.timeColumn], d.fieldName(d.timeColumn)
	problem, fix := fmt.Sprintf("column %s is the row's time, but has no value", name), ""
	if !v.IsNull(row) {
		problem = fmt.Sprintf("column %s: %s is out of the range of times", name, value.Append(nil, v, row))
	}
	if !v.IsNull(row) && d.timing.Type == column.Int && v.Type != column.Int {
		problem = fmt.Sprintf("column %s: %s is not a whole number of ticks", name, value.Append(nil, v, row))
		fix = "give its unit, as in --time-unit s"
	}
	d.note(d.startOf(b.Born[row]), problem, fix)
	return true
}

func (d *decoder) noteWild(index, t column.Time) {
	d.note(d.startOf(index), fmt.Sprintf("column %s: %s is far in the future", d.fieldName(d.timeColumn), value.AppendTimestamp(nil, t)),
		"check the sender's clock and --time-zone")
}

// noteLate reports whether a late row is admitted.
func (d *decoder) noteLate(index, t column.Time, w *watermark) bool {
	policy := d.source.OnLate
	if policy == "" && !w.Current {
		policy = source.Fail
	}
	admitted := policy == "" || policy == source.Admit
	missed := slices.ContainsFunc(d.taps, func(tap *Tap) bool {
		return tap.Needs == Order && (tap.Observed == nil || tap.Observed(t) < w.now())
	})
	if admitted && !missed {
		return true
	}
	behind := d.timing.Duration(w.now() + w.Lateness - t)
	r := Reject{
		Problem: fmt.Sprintf("the row is late: it is %s behind, and the lateness is %s", behind, d.timing.Duration(w.Lateness)),
		Fix:     fmt.Sprintf("--lateness %s would wait for it", behind), Late: true, Admitted: admitted,
		Skipped: policy == source.Skip || policy == source.Admit,
	}
	switch {
	case w.Lateness == source.Unbounded:
		r.Problem, r.Fix = "the file changed while it was being read", ""
	case policy == source.Fail:
		r.Fix += ", or --on-late skip goes on without it"
	}
	d.job.rejects = append(d.job.rejects, reject{Reject: r, start: d.startOf(index), fatal: policy == source.Fail})
	return admitted
}

// completeRejects puts the job's rejects in order, one to a row, and gives each its place and text.
func (d *decoder) completeRejects(decoder format.Decoder) {
	j := d.job
	slices.SortStableFunc(j.rejects, func(a, b reject) int {
		return cmp.Or(a.start-b.start, column.Bit(b.fatal)-column.Bit(a.fatal))
	})
	j.rejects = slices.CompactFunc(j.rejects, func(a, b reject) bool { return a.start == b.start })
	d.line, d.counted = j.Start.Lines+1, 0
	for i := range j.rejects {
		r := &j.rejects[i]
		r.File, r.Line = j.File.Name, d.lineAt(int64(r.start))
		r.Row = j.RowAt(r.start, decoder, d.decoded)
	}
}
