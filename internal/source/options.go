// Package source describes an input: its files, its format, its columns and its time. It finds out what was not
// declared, and cuts the bytes into chunks of whole rows.
package source

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/value"
)

// Options are what the user said about a source, in a WITH list or in flags. Each is empty until it is set.
type Options struct {
	Path, Format string
	Time         string
	TimeUnit     string
	Lateness     *Duration
	OnError      string
	OnLate       string
	Idle         string
	Follow       bool
	// Types overrides inference for some columns, by dotted name in lower case.
	Types  map[string]column.Type
	Layout format.Options
}

// A Duration is a length of time as the user wrote it.
type Duration struct {
	Ticks column.Time
	// Units says that the ticks are microseconds.
	Units bool
}

func (d Duration) String() string {
	if d.Units {
		// Messages suggest this for an option, so it must be easy to type.
		return strings.Replace((time.Duration(min(d.Ticks, column.Never/1000)) * time.Microsecond).String(), "µ", "u", 1)
	}
	return strconv.FormatInt(d.Ticks, 10)
}

// The values of on_error and on_late.
const (
	Fail  = "fail"
	Skip  = "skip"
	Admit = "admit"
)

// An Option is a setting of a source. Each is also a flag of the command line.
type Option struct {
	Name, Flag, Help string
	set              func(o *Options, text string) error
}

// AllOptions lists the options in the order of the help.
var AllOptions = []Option{
	{Name: "path", set: func(o *Options, text string) error { o.Path = text; return nil }},
	{"format", "input-format", "the input's `format`, if its name and first lines do not tell", func(o *Options, text string) error {
		return choose(&o.Format, text, format.InputNames()...)
	}},
	{Name: "follow", set: func(o *Options, text string) (err error) {
		o.Follow, err = parseBool(text)
		return err
	}},
	{"time", "time", "the `column` that holds each row's time, or 'arrival'", func(o *Options, text string) error {
		o.Time = text
		return nil
	}},
	{"time_unit", "time-unit", "the `unit` of a numeric time column: s, ms, us or ns", func(o *Options, text string) error {
		return choose(&o.TimeUnit, text, "s", "ms", "us", "ns")
	}},
	{"time_zone", "time-zone", "the `zone` of times that name none (default UTC)", setZone},
	{"date_order", "date-order", "whether a date such as 01/02/2026 has its day or month first: `dmy|mdy`", setDateOrder},
	{"lateness", "lateness", "how far a row may be behind the newest: a `duration` such as 5s, or ticks", setLateness},
	{"on_error", "on-error", "what an unreadable row does: `fail|skip`", func(o *Options, text string) error {
		return choose(&o.OnError, text, Fail, Skip)
	}},
	{"on_late", "on-late", "what a late row does: `fail|skip|admit`", func(o *Options, text string) error {
		return choose(&o.OnLate, text, Fail, Skip, Admit)
	}},
	{"idle", "idle", "whether the wall clock closes windows on a quiet live input: `clock|never`", func(o *Options, text string) error {
		return choose(&o.Idle, text, "clock", "never")
	}},
	{"delimiter", "delimiter", "the `character` between CSV fields, or 'tab'", setDelimiter},
	{"header", "header", "whether a CSV input has a header row: `true|false`", func(o *Options, text string) error {
		header, err := parseBool(text)
		o.Layout.Header = &header
		return err
	}},
	{"pattern", "pattern", "a regular `expression` whose named groups are the columns of each line", func(o *Options, text string) error {
		o.Layout.Pattern = text
		return nil
	}},
	{"log_format", "log-format", "the nginx or Apache format `string` of an access log", func(o *Options, text string) error {
		o.Layout.LogFormat = text
		return nil
	}},
	{"year", "year", "the `year` of the first line of a syslog whose times name none", setYear},
}

// Set sets the option with the given name.
func (o *Options) Set(name, text string) error {
	var names []string
	for _, option := range AllOptions {
		if names = append(names, option.Name); option.Name == name {
			if err := option.set(o, text); err != nil {
				return fmt.Errorf("%s cannot be %q: %w", name, text, err)
			}
			return nil
		}
	}
	return fmt.Errorf("a source has no option %q; %s", name, suggest.Hint(name, names))
}

// SetType overrides inference for a column.
func (o *Options) SetType(name string, t column.Type) {
	if o.Types = maps.Clone(o.Types); o.Types == nil {
		o.Types = map[string]column.Type{}
	}
	o.Types[format.Fold(name)] = t
}

// ShellWord returns text as it must be typed in a flag that a message suggests.
func ShellWord(text string) string {
	if !strings.ContainsAny(text, " \t\n'\"\\$`!&|;<>()[]{}*?#~") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func choose(dst *string, text string, choices ...string) error {
	if *dst = strings.ToLower(text); !slices.Contains(choices, *dst) {
		return errors.New("the choices are " + strings.Join(choices, ", "))
	}
	return nil
}

func parseBool(text string) (bool, error) {
	if b, ok := value.ParseBool(text); ok {
		return b, nil
	}
	return false, errors.New("it is true or false")
}

func setZone(o *Options, text string) (err error) {
	if o.Layout.Zone, err = time.LoadLocation(text); err != nil {
		return errors.New("write a zone such as UTC or Europe/Berlin")
	}
	return nil
}

func setDateOrder(o *Options, text string) error {
	err := choose(&text, text, "dmy", "mdy")
	o.Layout.DateOrder = map[string]format.DateOrder{"dmy": format.DayFirst, "mdy": format.MonthFirst}[text]
	return err
}

func setYear(o *Options, text string) error {
	year, ok := value.ParseInt(text)
	if o.Layout.Year = int(year); !ok || year < 1000 || year > 9998 {
		return errors.New("write a year in full, such as 2026")
	}
	return nil
}

// formatName returns the format that the options name or imply, if any.
func (o *Options) formatName() string {
	switch {
	case o.Format == "" && o.Layout.Pattern != "":
		return "regex"
	case o.Format == "" && o.Layout.LogFormat != "":
		return "access"
	}
	return o.Format
}

func setLateness(o *Options, text string) error {
	ticks, ok := value.ParseInt(text)
	d, months := Duration{Ticks: ticks, Units: !ok}, int64(0)
	if d.Units {
		months, d.Ticks, ok = value.ParseInterval(text)
	}
	if !ok || months != 0 || d.Ticks < 0 || d.Ticks > column.MaxTime {
		return errors.New("write a duration such as 5s or '2 minutes', or a number of ticks")
	}
	o.Lateness = &d
	return nil
}

func setDelimiter(o *Options, text string) error {
	if text == "tab" || text == `\t` {
		text = "\t"
	}
	if len(text) != 1 {
		return errors.New("write one character, or tab")
	}
	o.Layout.Delimiter = text[0]
	return nil
}
