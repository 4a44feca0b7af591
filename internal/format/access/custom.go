package access

import (
	"fmt"
	"strings"

	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/logline"
)

// A custom splits lines by a template. Each value ends where the text that follows its variable is first found.
type custom struct {
	logline.Plain
	*template
	requestParts bool
}

func (t *template) newSplitter(reads func(first, last int) bool) logline.Splitter {
	c := &custom{template: t}
	for _, v := range t.variables {
		c.requestParts = c.requestParts || v.name == "request" && reads(v.slot+1, v.slot+len(requestParts{}))
	}
	return c
}

func (c *custom) Split(data string, at, end int, cells []cell.Cell) string {
	if data = data[:end]; !strings.HasPrefix(data[at:], c.lead) {
		return fmt.Sprintf("does not start with %q, as log_format does", c.lead)
	}
	at += len(c.lead)
	for i := range c.variables {
		v := &c.variables[i]
		to := v.end(data, at)
		if to < 0 {
			return fmt.Sprintf("does not fit log_format: there is no %q after its %s", v.until, v.name)
		}
		if v.slot >= 0 {
			cells[v.slot] = logline.Optional(data, at, to)
		}
		if c.requestParts && v.slot >= 0 && v.name == "request" {
			splitRequest(data, at, to, (*requestParts)(cells[v.slot+1:]))
		}
		at = to + len(v.until)
	}
	return ""
}

// end returns where the variable's value, which starts at data[from], ends; or -1.
func (v *variable) end(data string, from int) int {
	if v.until == "" {
		return len(data)
	}
	for at := from; ; at++ {
		if at = cell.Near(data, at, len(data), v.until[0]); at == len(data) {
			return -1
		}
		if strings.HasPrefix(data[at:], v.until) && !v.goesOn(data[from:at], data[at:]) {
			return at
		}
	}
}

// goesOn reports whether what looks like the end of a value is a part of it: an escaped quote, or a blank in a time or
// in one of nginx's lists, such as "0.5, 0.2 : 0.1".
func (v *variable) goesOn(value, rest string) bool {
	switch rest[0] {
	case '"':
		return (len(value)-len(strings.TrimRight(value, `\`)))%2 == 1
	case ' ':
		return strings.HasSuffix(value, ",") ||
			strings.HasPrefix(v.name, "upstream_") && (strings.HasPrefix(rest, " : ") || strings.HasSuffix(value, " :")) ||
			v.name == "time_iso8601" && len(value) == len("2006-01-02") ||
			v.name == "time_local" && len(value) == timeBytes-len(" +0000") && (strings.HasPrefix(rest, " +") || len(rest) > 2 && rest[1] == '-' && rest[2] != ' ')
	}
	return false
}
