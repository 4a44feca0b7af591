package library

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/jsontext"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

// jsonBuilders make JSON values. Arrays stand in for PostgreSQL's array types.
func jsonBuilders() []*Function {
	return []*Function{
		define("to_json to_jsonb", "A value as JSON. A text becomes a string; to parse one, cast it.", form("(value ANY) JSON", toJSON)),
		define("json_build_array jsonb_build_array json_array", "An array of the values.",
			form("(values ANY...) JSON", kernel.BuildRow(buildArray)).lenient()),
		define("json_build_object jsonb_build_object", "An object, from keys and values in turn.",
			form("(pairs ANY...) JSON", kernel.BindFunc(objectBuilder)).lenient()),
		define("json_object_keys jsonb_object_keys", "An array of an object's keys.", form("(object JSON) JSON", kernel.Build1(objectKeys))),
		define("json_strip_nulls jsonb_strip_nulls", "Without the members that are null, at every level.",
			form("(j JSON) JSON", rewriting(stripNulls))),
		define("string_to_array split", "An array of the texts between delimiters, or of the characters if the delimiter is NULL. "+
			"A text equal to `null_text` becomes null.",
			form("(s TEXT, delimiter TEXT) JSON", kernel.BuildRow(splitToArray)).lenient(),
			form("(s TEXT, delimiter TEXT, null_text TEXT) JSON", kernel.BuildRow(splitToArray)).lenient()),
		define("array_to_string", "The texts of the elements that are not null, with a separator between them.",
			form("(array JSON, separator TEXT) TEXT", kernel.Build2(joinArray))),
		define("parse_logfmt", "The `key=value` and `key=\"quoted value\"` pairs of a line as an object of strings. A key alone is true.",
			form("(line TEXT) JSON", kernel.Choose(logfmtParser))),
	}
}

// separate appends a comma, unless an array or object has just been opened.
func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ',')
}

func appendStringOrNull(dst []byte, s string, present bool) []byte {
	if !present {
		return append(dst, "null"...)
	}
	return value.AppendJSONString(dst, s)
}

// appendKey begins the cursor's part anew: with its key, if it is a member.
func appendKey(dst []byte, c *jsontext.Cursor) []byte {
	if dst = separate(dst); c.Key != "" {
		return append(append(dst, c.Key...), ':')
	}
	return dst
}

func buildArray(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
	dst = append(dst, '[')
	for _, v := range args {
		dst = value.AppendJSON(separate(dst), v, i)
	}
	return append(dst, ']'), kernel.OK
}

func objectBuilder(site kernel.Site) (kernel.Kernel, error) {
	if len(site.Args)%2 != 0 {
		return kernel.Kernel{}, errors.New("the last key has no value")
	}
	var key []byte
	return kernel.BuildRow(func(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
		dst = append(dst, '{')
		for ; len(args) > 0; args = args[2:] {
			if args[0].IsNull(i) {
				return nil, "a key is NULL"
			}
			key = value.Append(key[:0], args[0], i)
			dst = value.AppendJSON(append(value.AppendJSONString(separate(dst), column.View(key)), ':'), args[1], i)
		}
		return append(dst, '}'), kernel.OK
	}), nil
}

func objectKeys(dst []byte, j string) ([]byte, kernel.Fault) {
	dst = append(dst, '[')
	for c := jsontext.Open(j, jsontext.Object); c.Next(); {
		dst = append(separate(dst), c.Key...)
	}
	return append(dst, ']'), need(j, jsontext.Object)
}

func stripNulls(dst []byte, j string) []byte {
	j = strings.TrimSpace(j)
	kind := jsontext.Kind(j)
	if kind != jsontext.Object && kind != jsontext.Array {
		return append(dst, j...)
	}
	dst = append(dst, j[0])
	for c := jsontext.Open(j, kind); c.Next(); {
		if kind == jsontext.Array || jsontext.Kind(c.Value) != jsontext.Null {
			dst = stripNulls(appendKey(dst, &c), c.Value)
		}
	}
	return append(dst, j[len(j)-1])
}

func concatJSON(dst []byte, a, b string) ([]byte, kernel.Fault) {
	if jsontext.Kind(a) != jsontext.Object || jsontext.Kind(b) != jsontext.Object {
		return append(appendElements(appendElements(append(dst, '['), a), b), ']'), kernel.OK
	}
	dst = append(dst, '{')
	for _, pair := range [...]struct{ object, overriding string }{{a, b}, {b, ""}} {
		for c := jsontext.Open(pair.object, jsontext.Object); c.Next(); {
			if _, overridden := jsontext.QuotedMember(pair.overriding, c.Key); !overridden {
				dst = append(appendKey(dst, &c), c.Value...)
			}
		}
	}
	return append(dst, '}'), kernel.OK
}

// appendElements treats anything but an array as an array of one.
func appendElements(dst []byte, j string) []byte {
	if jsontext.Kind(j) != jsontext.Array {
		return append(separate(dst), j...)
	}
	for c := jsontext.Open(j, jsontext.Array); c.Next(); {
		dst = append(separate(dst), c.Value...)
	}
	return dst
}

func splitToArray(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
	if args[0].IsNull(i) {
		return nil, kernel.Null
	}
	dst = append(dst, '[')
	for rest, more := args[0].Texts[i], args[0].Texts[i] != ""; more; {
		piece := rest
		switch delimiter := args[1].Texts[i]; {
		case args[1].IsNull(i):
			piece = left(rest, 1)
			rest, more = rest[len(piece):], len(piece) < len(rest)
		case delimiter == "":
			more = false
		default:
			piece, rest, more = strings.Cut(rest, delimiter)
		}
		dst = appendStringOrNull(separate(dst), piece, len(args) < 3 || args[2].IsNull(i) || piece != args[2].Texts[i])
	}
	return append(dst, ']'), kernel.OK
}

func joinArray(dst []byte, j, separator string) ([]byte, kernel.Fault) {
	before := ""
	for c := jsontext.Open(j, jsontext.Array); c.Next() && len(dst) <= kernel.MaxText; {
		if jsontext.Kind(c.Value) != jsontext.Null {
			dst, before = jsontext.AppendText(append(dst, before...), c.Value), separator
		}
	}
	return dst, need(j, jsontext.Array)
}

// logfmtParser accepts every line: a quote that is not closed runs to the end.
func logfmtParser(kernel.Site) kernel.Kernel {
	isBlank := func(r rune) bool { return r <= ' ' }
	var text []byte
	return rewriting(func(dst []byte, line string) []byte {
		dst = append(dst, '{')
		for line = strings.TrimLeftFunc(line, isBlank); line != ""; line = strings.TrimLeftFunc(line, isBlank) {
			end := strings.IndexFunc(line, isBlank)
			if end < 0 {
				end = len(line)
			}
			key, bare, paired := strings.Cut(line[:end], "=")
			dst = append(value.AppendJSONString(separate(dst), key), ':')
			switch {
			case !paired:
				dst, line = append(dst, "true"...), line[end:]
			case strings.HasPrefix(bare, `"`):
				text, line = appendDequoted(text[:0], line[len(key)+1:])
				dst = value.AppendJSONString(dst, column.View(text))
			default:
				dst, line = value.AppendJSONString(dst, bare), line[end:]
			}
		}
		return append(dst, '}')
	})
}

// appendDequoted appends the text of the double-quoted string at the start of s, and returns what follows it.
// The escapes are Go's, and a backslash that starts none stands for itself.
func appendDequoted(dst []byte, s string) (_ []byte, rest string) {
	for s = s[1:]; s != "" && s[0] != '"'; {
		if s[0] == '\\' {
			if r, _, tail, err := strconv.UnquoteChar(s, '"'); err == nil {
				dst, s = utf8.AppendRune(dst, r), tail
				continue
			}
		}
		dst, s = append(dst, s[0]), s[1:]
	}
	return dst, strings.TrimPrefix(s, `"`)
}
