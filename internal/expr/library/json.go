package library

import (
	"fmt"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/jsontext"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

// jsonFunctions look into JSON values.
func jsonFunctions() []*Function {
	member := kernel.Try2(func(j, key string) (string, kernel.Fault) { return found(jsontext.Member(j, key)) }).Total()
	element := kernel.Try2(func(j string, n int64) (string, kernel.Fault) { return found(jsontext.Element(j, n)) }).Total()
	steps := kernel.TryRow(followSteps).Total()
	return []*Function{
		define("->", "A member of an object, or an element of an array counting from 0 or back from -1, or NULL. Also written `j.key` and `j[index]`.",
			form("(j JSON, key TEXT) JSON", member), form("(j JSON, index BIGINT) JSON", element)),
		define("->>", "`->` as text: a string loses its quotes, and null is NULL.",
			form("(j JSON, key TEXT) TEXT", asText(member)), form("(j JSON, index BIGINT) TEXT", asText(element))),
		define("#>", "The value at a path of keys and indexes, written like `'{a,0,b}'`.",
			form("(j JSON, path TEXT) JSON", withPath(func(k kernel.Kernel) kernel.Kernel { return k }))),
		define("#>>", "`#>` as text.", form("(j JSON, path TEXT) TEXT", withPath(asText))),
		define("json_extract_path jsonb_extract_path", "`#>` with an argument for each step.",
			form("(j JSON, steps TEXT...) JSON", steps)),
		define("json_extract_path_text jsonb_extract_path_text", "`#>>` with an argument for each step.",
			form("(j JSON, steps TEXT...) TEXT", asText(steps))),
		define("@>", "Whether the first has all the members or elements of the second, at every level. `<@` is the reverse.",
			form("(JSON, JSON) BOOLEAN", kernel.Test2(jsontext.Contains))),
		define("?", "Whether an object has the key, or an array the string.",
			form("(j JSON, key TEXT) BOOLEAN", kernel.Test2(jsontext.Has))),
		define("json_typeof jsonb_typeof", "object, array, string, number, boolean or null.",
			form("(j JSON) TEXT", kernel.Map1(jsontext.Kind))),
		define("json_array_length jsonb_array_length cardinality", "The number of elements in an array.",
			form("(array JSON) BIGINT", kernel.Try1(func(j string) (int64, kernel.Fault) { return jsontext.Length(j), need(j, jsontext.Array) }))),
		define("array_length", "The number of elements, or NULL if there are none or the dimension is not 1.",
			form("(array JSON, dimension BIGINT = 1) BIGINT", kernel.Try2(arrayLength))),
		define("json_valid", "Whether a text is JSON.", form("(s TEXT) BOOLEAN", kernel.Choose(validJSON))),
	}
}

func found(part string, ok bool) (string, kernel.Fault) { return part, unless(ok, kernel.Null) }

// need fails a first argument that is not an array, or not an object.
func need(j, kind string) kernel.Fault {
	if kind == jsontext.Array {
		return unless(jsontext.Kind(j) == kind, "$1 is not an array")
	}
	return unless(jsontext.Kind(j) == kind, "$1 is not an object")
}

// asText turns the JSON results of k into their texts.
func asText(k kernel.Kernel) kernel.Kernel {
	run := k.Run
	k.Run = func(f *kernel.Frame) {
		run(f)
		for i, j := range f.Out.Texts {
			switch {
			case f.Out.IsNull(i):
			case jsontext.Kind(j) == jsontext.Null:
				f.Out.SetNull(i)
			default:
				f.Out.Texts[i] = jsontext.Text(j, &f.Out.Arena)
			}
		}
	}
	return k
}

func followSteps(args []*column.Vector, i int) (string, kernel.Fault) {
	j, ok := args[0].Texts[i], true
	for n := 1; ok && n < len(args); n++ {
		j, ok = jsontext.Step(j, args[n].Texts[i])
	}
	return found(j, ok)
}

func withPath(finish func(kernel.Kernel) kernel.Kernel) kernel.Binder {
	return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
		path, err := parsePath(settings[0])
		return finish(kernel.Try1(func(j string) (string, kernel.Fault) {
			ok := true
			for n := 0; ok && n < len(path); n++ {
				j, ok = jsontext.Step(j, path[n])
			}
			return found(j, ok)
		}).Total()), err
	}, 1)
}

// parsePath reads a PostgreSQL array of texts, such as {a,"b c",0}.
func parsePath(text string) (path []string, _ error) {
	bad := fmt.Errorf("%q is not a path; write one like '{a,0,b}'", text)
	rest, opened := strings.CutPrefix(strings.TrimSpace(text), "{")
	rest, closed := strings.CutSuffix(rest, "}")
	if !opened || !closed {
		return nil, bad
	}
	for more := strings.TrimSpace(rest) != ""; more; {
		var quoted []byte
		if rest = strings.TrimSpace(rest); strings.HasPrefix(rest, `"`) {
			quoted, rest = appendDequoted([]byte{}, rest)
		}
		var bare string
		bare, rest, more = strings.Cut(rest, ",")
		if bare = strings.TrimSpace(bare); (bare == "") == (quoted == nil) {
			return nil, bad
		}
		path = append(path, string(quoted)+bare)
	}
	return path, nil
}

func arrayLength(j string, dimension int64) (int64, kernel.Fault) {
	if fault := need(j, jsontext.Array); fault != kernel.OK {
		return 0, fault
	}
	n := jsontext.Length(j)
	return n, unless(n > 0 && dimension == 1, kernel.Null)
}

func validJSON(kernel.Site) kernel.Kernel {
	var p value.Parser
	scratch := column.Vector{Type: column.JSON}
	return kernel.Test1(func(s string) bool {
		scratch.Reset(1)
		return p.Set(&scratch, 0, s)
	})
}
