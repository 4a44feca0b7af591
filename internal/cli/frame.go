package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/engine"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/table"
	"github.com/weir-dsms/weir/internal/sink"
	"github.com/weir-dsms/weir/internal/value"
)

// A watcher turns a run's status into lines for the screen.
type watcher struct {
	screen  *screen
	monitor *engine.Monitor
	// talks says that messages are wanted, and scrolls that the results are printed on the same terminal.
	talks, scrolls bool

	// pass is the status at which the pass over the files at hand was first seen, and began when that was.
	pass  engine.Status
	began time.Time
	// instant is the board's, and moved when it last changed.
	instant column.Time
	moved   time.Time
}

const separator = " · "

func (w *watcher) frame(s engine.Status, now time.Time, width, height int) []line {
	read := humanize.Comma(s.Rows) + " rows read"
	if s.Rows == 1 {
		read = "1 row read"
	}
	if s.Board != nil {
		if view := s.Board.View(height); view.Started {
			caption := instantLines(s.Board, view, separator+w.age(s.Board, view, now)+separator+read)
			return boardLines(s.Board, view, append(trendLines(view, width), caption...), height-1)
		}
	}
	switch {
	case !w.talks:
		return nil
	case s.Opening != "":
		return []line{{"waiting for the first row of " + table.Escape(s.Opening), faint}}
	case s.Live && s.Silence != "":
		return wrap(read+separator+table.Escape(s.Silence), width-1)
	case s.Live && !w.scrolls, !s.Live && s.Running && s.Done == 0:
		return []line{{read, faint}}
	case s.Live || s.Total == 0:
		return nil
	}
	return []line{{w.progress(s, read, now, width-1), faint}}
}

// wrap breaks a status between words, since its end matters as much as its start.
func wrap(text string, width int) []line {
	lines := []line{{style: faint}}
	for word := range strings.FieldsSeq(text) {
		switch last := &lines[len(lines)-1]; {
		case last.text == "":
			last.text = word
		case uniseg.StringWidth(last.text+" "+word) <= width:
			last.text += " " + word
		default:
			lines = append(lines, line{word, faint})
		}
	}
	return lines
}

// progress draws a pass over regular files:
//
//	██████░░░░░░░░░░  38% · 412 MB/s · 3s left · 9,120,000 rows read
func (w *watcher) progress(s engine.Status, read string, now time.Time, width int) string {
	if w.began.IsZero() || s.Running != w.pass.Running || s.Surveying != w.pass.Surveying || s.Done < w.pass.Done {
		w.pass, w.began = s, now
	}
	share := float64(s.Done) / float64(s.Total)
	cells := min(24, width/4)
	full := int(share * float64(cells))
	text := fmt.Sprintf("%s%s %3d%%", strings.Repeat("█", full), strings.Repeat("░", cells-full), int(100*share))
	if rate := float64(s.Done-w.pass.Done) / now.Sub(w.began).Seconds(); s.Done > w.pass.Done && s.Done < s.Total {
		left := time.Duration(math.Ceil(float64(s.Total-s.Done)/rate)) * time.Second
		text += separator + humanize.Bytes(uint64(rate)) + "/s" + separator + left.String() + " left"
	}
	if !s.Running {
		return text + separator + "checking " + table.Escape(s.Surveying)
	}
	return text + separator + read
}

// age says how old a board's instant is. Ticks have no age, so for them it is how long the instant has stood.
func (w *watcher) age(b *sink.Board, view sink.View, now time.Time) string {
	if view.Instant != w.instant || w.moved.IsZero() {
		w.instant, w.moved = view.Instant, now
	}
	if b.Time == column.Timestamp {
		return humanize.RelTime(time.UnixMicro(view.Instant), now, "ago", "ahead")
	}
	return "updated " + humanize.RelTime(w.moved, now, "ago", "ahead")
}

func instantLines(b *sink.Board, view sink.View, more string) []line {
	switch {
	case !view.Started:
		return nil
	case b.Time == column.Timestamp:
		second := value.FloorDiv(view.Instant, value.MicrosPerSecond) * value.MicrosPerSecond
		return []line{{fmt.Sprintf("as of %s UTC%s", value.AppendTimestamp(nil, second), more), faint}}
	}
	return []line{{fmt.Sprintf("as of tick %d%s", view.Instant, more), faint}}
}

// boardLines draws as many rows as leave room for the lines that follow them.
func boardLines(b *sink.Board, view sink.View, following []line, height int) (lines []line) {
	const headerLines = 2
	following = following[max(0, len(following)-max(1, height/2)):]
	shown := view.Rows
	if room := height - headerLines - len(following); shown > room {
		shown = max(0, room-1)
		following = slices.Insert(following, 0, line{"… and " + humanize.Comma(int64(view.Rows-shown)) + " more rows", faint})
	}
	output, _ := format.OutputNamed("table")
	encoder := output.NewEncoder(b.Columns)
	for text := range strings.Lines(string(encoder.Close(encoder.Encode(nil, view.First.Cols, shown)))) {
		lines = append(lines, line{text: strings.TrimSuffix(text, "\n")})
	}
	lines[0].style = bold
	return append(lines, following...)
}

// trendLines draws a sparkline for each trend, scaled to the range that it names:
//
//	count ▁▂▂▄▇█▆▃  12 to 340
func trendLines(view sink.View, width int) (lines []line) {
	const rangeWidth = 24
	nameWidth := 0
	for _, t := range view.Trends {
		nameWidth = max(nameWidth, uniseg.StringWidth(table.Escape(t.Name)))
	}
	for _, t := range view.Trends {
		values := t.Values[max(0, len(t.Values)-max(2, width-nameWidth-rangeWidth)):]
		finite := slices.DeleteFunc(slices.Clone(values), isGap)
		if len(finite) < 2 {
			continue
		}
		name, least, most := table.Escape(t.Name), slices.Min(finite), slices.Max(finite)
		name += strings.Repeat(" ", nameWidth-uniseg.StringWidth(name))
		lines = append(lines, line{fmt.Sprintf("%s %s  %.6g to %.6g", name, sparkline(values, least, most), least, most), cyan})
	}
	return lines
}

func isGap(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

func sparkline(values []float64, least, most float64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	drawn := make([]rune, len(values))
	for i, x := range values {
		// Halves keep the differences finite.
		switch span := most/2 - least/2; {
		case isGap(x):
			drawn[i] = ' '
		case span == 0:
			drawn[i] = bars[0]
		default:
			drawn[i] = bars[int(math.Round((x/2-least/2)/span*float64(len(bars)-1)))]
		}
	}
	return string(drawn)
}
