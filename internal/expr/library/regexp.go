package library

import (
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/chars"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/expr/pattern"
	"github.com/weir-dsms/weir/internal/value"
)

func patternFunctions() []*Function {
	const escaped = `(s TEXT, pattern TEXT, escape TEXT = '\') BOOLEAN`
	like := func(ignoreCase bool) *Overload {
		return form(escaped, testing(func(s []string) (func(string) bool, error) { return pattern.Like(s[0], s[1], ignoreCase) }))
	}
	return []*Function{
		define("like", "`s LIKE pattern ESCAPE escape`: `%` stands for any text and `_` for any character.", like(false)),
		define("ilike", "`s ILIKE pattern`: LIKE in any letter case.", like(true)),
		define("similar_to", "`s SIMILAR TO pattern`: LIKE with alternatives, repetition, groups and classes.",
			form(escaped, testing(func(s []string) (func(string) bool, error) { return pattern.Similar(s[0], s[1]) }))),
		define("~", "Whether a regular expression matches anywhere. `!~` is the opposite.",
			form("(s TEXT, pattern TEXT) BOOLEAN", withRegexp(matches, 1))),
		define("~*", "`~` in any letter case. `!~*` is the opposite.",
			form("(s TEXT, pattern TEXT) BOOLEAN", withFlags("i", matches, 1))),
		define("regexp_like", "`~` with flags.",
			form("(s TEXT, pattern TEXT, flags TEXT = '') BOOLEAN", withRegexp(matches, 1, 2))),
		define("regexp_count", "The number of matches from position `start` on.",
			form("(s TEXT, pattern TEXT, start BIGINT = 1, flags TEXT = '') BIGINT", withRegexp(countMatches, 1, 3))),
		define("regexp_substr", "Match `n`, or one of its groups, or NULL.",
			form("(s TEXT, pattern TEXT, start BIGINT = 1, n BIGINT = 1, flags TEXT = '', group BIGINT = 0) TEXT",
				withRegexp(matchText, 1, 4))),
		define("regexp_instr", "The position of match `n` or of one of its groups, or 0. If `after` is 1, the position that follows it.",
			form("(s TEXT, pattern TEXT, start BIGINT = 1, n BIGINT = 1, after BIGINT = 0, flags TEXT = '', group BIGINT = 0) BIGINT",
				withRegexp(matchPosition, 1, 5))),
		define("regexp_extract", "A group of the first match, or NULL. Group 0 is the whole match.",
			form("(s TEXT, pattern TEXT, group BIGINT = 0, flags TEXT = '') TEXT", withRegexp(chosenGroup, 1, 3))),
		define("regexp_replace", "With the first match replaced, or match `n`, or all of them if `n` is 0 or the flag is `g`. "+
			"In `new`, `\\1` to `\\9` are the groups and `\\&` is the match.",
			form("(s TEXT, pattern TEXT, new TEXT, flags TEXT = '') TEXT", withRegexp(replaceMatches, 1, 3)),
			form("(s TEXT, pattern TEXT, new TEXT, start BIGINT, n BIGINT = 1, flags TEXT = '') TEXT", withRegexp(replaceMatches, 1, 5))),
		define("regexp_match", "The groups of the first match as an array, or the whole match if there are no groups, or NULL.",
			form("(s TEXT, pattern TEXT, flags TEXT = '') JSON", withRegexp(matchGroups, 1, 2))),
		define("regexp_matches", "An array of what `regexp_match` gives for the first match, or with the flag `g` for each. UNNEST makes it rows.",
			form("(s TEXT, pattern TEXT, flags TEXT = '') JSON", withRegexp(allMatchGroups, 1, 2))),
		define("regexp_split_to_array", "The texts between the matches.",
			form("(s TEXT, pattern TEXT, flags TEXT = '') JSON", withRegexp(splitAtMatches, 1, 2))),
	}
}

// testing binds a test of the first argument that is compiled from the other two.
func testing(compile func(settings []string) (func(string) bool, error)) kernel.Binder {
	return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
		test, err := compile(settings)
		return kernel.Test1(test), err
	}, 1, 2)
}

// A search is a regular expression, and whether its flags ask for every match.
type search struct {
	*pattern.Regexp
	global bool
}

// withRegexp binds a function that has a pattern, and perhaps flags, at the given positions.
func withRegexp(build func(search) kernel.Kernel, positions ...int) kernel.Binder {
	return withFlags("", build, positions...)
}

func withFlags(implied string, build func(search) kernel.Kernel, positions ...int) kernel.Binder {
	return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
		flags := implied + strings.Join(settings[1:], "")
		re, err := pattern.Compile(settings[0], strings.ReplaceAll(flags, "g", ""))
		if err != nil {
			return kernel.Kernel{}, err
		}
		return build(search{re, strings.Contains(flags, "g")}), nil
	}, positions...)
}

func matches(re search) kernel.Kernel { return kernel.Test1(re.Matches) }

func (re search) group(s string, n int64) (string, kernel.Fault) {
	text, ok := re.Find(s).Group(s, int(n))
	return text, unless(ok, kernel.Null)
}

func chosenGroup(re search) kernel.Kernel { return kernel.Try2(re.group).Total() }

func firstGroup(re search) kernel.Kernel {
	n := int64(min(re.Groups(), 1))
	return kernel.Try1(func(s string) (string, kernel.Fault) { return re.group(s, n) }).Total()
}

const badCount kernel.Fault = "positions and matches count from 1, and groups from 0"

func countMatches(re search) kernel.Kernel {
	return kernel.Try2(func(s string, start int64) (n int64, _ kernel.Fault) {
		re.from(s, start, func(int, pattern.Match) bool { n++; return true })
		return n, unless(start > 0, badCount)
	})
}

// from visits the matches at or after a position. Their bounds count from the byte offset given with them.
func (re search) from(s string, start int64, visit func(offset int, m pattern.Match) bool) {
	if skipped := max(start, 1) - 1; skipped == 0 || skipped <= chars.Count(s) {
		offset := chars.Offset(s, skipped)
		re.Each(s[offset:], func(m pattern.Match) bool { return visit(offset, m) })
	}
}

// locate returns the bounds of a group of a match. The arguments begin with the text, the start and the number
// of the match, and end with the group.
func (re search) locate(args []*column.Vector, i int) (from, to int, fault kernel.Fault) {
	start, n, group := args[1].Words[i], args[2].Words[i], args[len(args)-1].Words[i]
	if start < 1 || n < 1 || group < 0 {
		return 0, 0, badCount
	}
	if group == 1 && re.Groups() == 0 {
		group = 0
	}
	fault = kernel.Null
	re.from(args[0].Texts[i], start, func(offset int, m pattern.Match) bool {
		if n--; n == 0 && group <= int64(re.Groups()) && m[2*group] >= 0 {
			from, to, fault = offset+m[2*group], offset+m[2*group+1], kernel.OK
		}
		return n > 0
	})
	return from, to, fault
}

func matchText(re search) kernel.Kernel {
	return kernel.TryRow(func(args []*column.Vector, i int) (string, kernel.Fault) {
		from, to, fault := re.locate(args, i)
		return args[0].Texts[i][from:to], fault
	})
}

func matchPosition(re search) kernel.Kernel {
	return kernel.TryRow(func(args []*column.Vector, i int) (int64, kernel.Fault) {
		at, end, fault := re.locate(args, i)
		switch after := args[3].Words[i]; {
		case after != 0 && after != 1:
			return 0, "after is 0 or 1, not $5"
		case fault == kernel.Null:
			return 0, kernel.OK
		case after == 1:
			at = end
		}
		return chars.Count(args[0].Texts[i][:at]) + 1, fault
	})
}

func replaceMatches(re search) kernel.Kernel {
	return kernel.BuildRow(func(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
		s, start, n := args[0].Texts[i], int64(1), int64(1)
		if len(args) > 2 {
			start, n = args[2].Words[i], args[3].Words[i]
		}
		if start < 1 || n < 0 {
			return nil, badCount
		}
		all, copied := n == 0 || n == 1 && re.global, 0
		re.from(s, start, func(offset int, m pattern.Match) bool {
			if n--; all || n == 0 {
				dst = appendExpanded(append(dst, s[copied:offset+m[0]]...), args[1].Texts[i], s[offset:], m)
				copied = offset + m[1]
			}
			return (all || n > 0) && len(dst) <= kernel.MaxText
		})
		return append(dst, s[copied:]...), kernel.OK
	})
}

func appendExpanded(dst []byte, template, s string, m pattern.Match) []byte {
	for len(dst) <= kernel.MaxText {
		at := strings.IndexByte(template, '\\')
		if at < 0 || at == len(template)-1 {
			break
		}
		piece := template[at : at+2]
		switch c := piece[1]; {
		case c == '&':
			piece = s[m[0]:m[1]]
		case c == '\\':
			piece = piece[1:]
		case c >= '1' && c <= '9':
			piece, _ = m.Group(s, int(c-'0'))
		}
		dst, template = append(append(dst, template[:at]...), piece...), template[at+2:]
	}
	return append(dst, template...)
}

func (re search) appendGroups(dst []byte, s string, m pattern.Match) []byte {
	dst = append(dst, '[')
	for n := min(re.Groups(), 1); n <= re.Groups(); n++ {
		text, ok := m.Group(s, n)
		dst = appendStringOrNull(separate(dst), text, ok)
	}
	return append(dst, ']')
}

func matchGroups(re search) kernel.Kernel {
	return kernel.Build1(func(dst []byte, s string) ([]byte, kernel.Fault) {
		if m := re.Find(s); m != nil {
			return re.appendGroups(dst, s, m), kernel.OK
		}
		return nil, kernel.Null
	}).Total()
}

func allMatchGroups(re search) kernel.Kernel {
	return kernel.Build1(func(dst []byte, s string) ([]byte, kernel.Fault) {
		dst = append(dst, '[')
		re.Each(s, func(m pattern.Match) bool {
			dst = re.appendGroups(separate(dst), s, m)
			return re.global && len(dst) <= kernel.MaxText
		})
		return append(dst, ']'), kernel.OK
	})
}

func splitAtMatches(re search) kernel.Kernel {
	return rewriting(func(dst []byte, s string) []byte {
		dst = append(dst, '[')
		copied := 0
		re.Each(s, func(m pattern.Match) bool {
			if m[1] > 0 && m[0] < len(s) { // an empty match at either end splits nothing off
				dst, copied = value.AppendJSONString(separate(dst), s[copied:m[0]]), m[1]
			}
			return true
		})
		return append(value.AppendJSONString(separate(dst), s[copied:]), ']')
	})
}
