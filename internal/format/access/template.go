package access

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
)

// A template is a server's format string: some text, and then variables, each followed by some more.
type template struct {
	lead      string
	variables []variable
	columns   []column.Field
}

type variable struct {
	name  string // nginx's, also for an Apache directive
	slot  int    // or -1 if its column is filled by an earlier variable
	until string
}

// standard maps nginx's variables to the columns of the combined format.
var standard = map[string]int{
	"time_local": ts, "time_iso8601": ts, "remote_addr": client, "remote_user": remoteUser, "request": request,
	"request_method": method, "request_uri": path, "server_protocol": protocol, "status": status,
	"body_bytes_sent": bytes, "http_referer": referer, "http_user_agent": agent,
}

// directives maps Apache's directives to variables. Those that nginx lacks have names in its manner.
var directives = map[string]string{
	"a": "remote_addr", "h": "remote_addr", "A": "server_addr", "b": "body_bytes_sent", "B": "body_bytes_sent",
	"D": "request_time_us", "T": "request_time", "f": "request_filename", "H": "server_protocol", "I": "request_length",
	"O": "bytes_sent", "S": "bytes_transferred", "k": "connection_requests", "l": "remote_ident", "L": "request_id",
	"m": "request_method", "p": "server_port", "P": "pid", "q": "query_string", "r": "request", "R": "handler",
	"s": "status", "u": "remote_user", "U": "uri", "v": "server_name", "V": "host", "X": "connection_status",
}

// prefixes are for the directives that take a name, as in %{Referer}i.
var prefixes = map[string]string{"i": "http_", "o": "sent_http_", "C": "cookie_", "e": "env_", "n": "note_", "x": ""}

const exampleTemplate = `'$remote_addr [$time_local] "$request" $status' or '%h %t "%r" %>s'`

func parseTemplate(text string) (*template, error) {
	// A string that is copied from a configuration file still has its escapes.
	text = strings.NewReplacer(`\"`, `"`, `\t`, "\t").Replace(text)
	nginx := regexp.MustCompile(`\$(?:(\w+)|\{(\w+)\})`)
	if !nginx.MatchString(text) {
		var err error
		if text, err = fromApache(text); err != nil {
			return nil, err
		}
	}
	places := nginx.FindAllStringSubmatch(text, -1)
	if len(places) == 0 {
		return nil, errors.New("log_format has no variable; write it as the server's configuration does, as in " + exampleTemplate)
	}
	texts := nginx.Split(text, -1)
	t := &template{lead: texts[0]}
	for i, place := range places {
		v := variable{name: place[1] + place[2], until: texts[i+1]}
		if v.until == "" && i+1 < len(places) {
			next := places[i+1][1] + places[i+1][2]
			if next != "query_string" && next != "is_args" && next != "args" {
				return nil, fmt.Errorf("log_format has nothing between %s and %s, so they cannot be told apart; "+
					"write one variable, such as $both, in their place", v.name, next)
			}
		}
		t.variables = append(t.variables, v)
	}
	t.joinQueries()
	for i := range t.variables {
		t.variables[i].slot = t.addColumn(t.variables[i].name)
	}
	return t, nil
}

// joinQueries makes one variable of a path and the query that follows it with nothing between: %U%q, $uri$is_args$args.
func (t *template) joinQueries() {
	for i := len(t.variables) - 2; i >= 0; i-- {
		if t.variables[i].until == "" {
			t.variables = slices.Replace(t.variables, i, i+2, variable{name: "request_uri", until: t.variables[i+1].until})
		}
	}
}

// addColumn returns the slot of a variable's column.
func (t *template) addColumn(name string) int {
	added := []column.Field{{Name: name}}
	if c, ok := standard[name]; ok && c == request {
		added = columns[request : protocol+1]
	} else if ok && !t.has(columns[c].Name) && (c < method || c > protocol || !t.uses("request")) {
		added = columns[c : c+1]
	}
	if t.has(added[0].Name) {
		return -1
	}
	t.columns = append(t.columns, added...)
	return len(t.columns) - len(added)
}

func (t *template) has(name string) bool {
	return slices.ContainsFunc(t.columns, func(c column.Field) bool { return c.Name == name })
}

func (t *template) uses(name string) bool {
	return slices.ContainsFunc(t.variables, func(v variable) bool { return v.name == name })
}

// fromApache rewrites a format string of Apache's as one of nginx's.
func fromApache(text string) (_ string, err error) {
	directive := regexp.MustCompile(`%[<>!\d,]*(?:\{([^}]*)\})?[<>]?([a-zA-Z%])`)
	unusable := regexp.MustCompile(`\W`)
	return directive.ReplaceAllStringFunc(text, func(whole string) string {
		parts := directive.FindStringSubmatch(whole)
		argument, letter := unusable.ReplaceAllString(format.Fold(parts[1]), "_"), parts[2]
		prefix, named := prefixes[letter]
		switch {
		case letter == "%":
			return "%"
		case letter == "t" && argument == "":
			return "[${time_local}]"
		case letter == "t" && !strings.Contains(parts[1], "%"):
			return "${" + argument + "}"
		case letter == "t" && (strings.HasPrefix(parts[1], "%Y-%m-%d") || strings.HasPrefix(parts[1], "%F")):
			return "${time_iso8601}"
		case letter == "t" && strings.HasPrefix(parts[1], "%d/%b/%Y:"):
			return "${time_local}"
		case letter == "T" && argument != "" && argument != "s":
			return "${request_time_" + argument + "}"
		case named && argument != "":
			return "${" + prefix + argument + "}"
		case directives[letter] != "":
			return "${" + directives[letter] + "}"
		}
		err = cmp.Or(err, fmt.Errorf("log_format has %s, which weir does not know; write %%{name}x in its place to read it as a column", whole))
		return whole
	}), err
}
