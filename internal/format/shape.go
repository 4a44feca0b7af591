package format

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
)

// MaxNestedKeys is the most keys that a Shape records for one nested object, which may be a map keyed by data.
const MaxNestedKeys = 1000

// Widen returns the least type that holds the values of both a and b:
//
//	       BOOLEAN
//	NULL < BIGINT < DOUBLE  < TEXT < JSON
//	       DATE < TIMESTAMP
func Widen(a, b column.Type) column.Type {
	are := func(x, y column.Type) bool { return a == x && b == y || a == y && b == x }
	switch {
	case a == b || b == column.Null:
		return a
	case a == column.Null:
		return b
	case a == column.JSON || b == column.JSON:
		return column.JSON
	case are(column.Int, column.Float):
		return column.Float
	case are(column.Date, column.Timestamp):
		return column.Timestamp
	default:
		return column.Text
	}
}

// ShapeOf returns the shape of a row with the given columns.
func ShapeOf(columns []column.Field) *Shape {
	s := &Shape{}
	for _, c := range columns {
		s.Fields = append(s.Fields, &Shape{Name: c.Name, Type: c.Type})
	}
	return s
}

// Widen makes s fit the values of other as well. It leaves the fields of s alone.
func (s *Shape) Widen(other *Shape) {
	s.Large = s.Large || other.Large
	switch {
	case other.Type == column.Null, other.Vacant && s.Type != column.Null:
	case s.Type == column.Null || s.Vacant:
		s.Type, s.Vacant = other.Type, other.Vacant
	default:
		s.Type = Widen(s.Type, other.Type)
	}
}

// Merge makes s and its fields fit the values of other as well. The types do not depend on the order of merging.
func (s *Shape) Merge(other *Shape) { new(Merger).Merge(s, other) }

// Find returns the shape at path, or nil. Each name matches exactly or, failing that, in any letter case.
func (s *Shape) Find(path []string) *Shape {
	for _, name := range path {
		i := IndexName(s.Names(), name)
		if i < 0 {
			return nil
		}
		s = s.Fields[i]
	}
	return s
}

// Names returns the names of the fields of s.
func (s *Shape) Names() []string {
	names := make([]string, len(s.Fields))
	for i, f := range s.Fields {
		names[i] = f.Name
	}
	return names
}

// Field returns the request for the value at path, whose shape is s, that fails on whatever would widen s.
func (s *Shape) Field(path ...string) Field {
	return Field{Path: path, Type: s.Type, Inferred: true, Vacant: s.Vacant}
}

// Clone returns a copy that shares nothing with s.
func (s *Shape) Clone() *Shape {
	c := *s
	c.Fields = slices.Clone(s.Fields)
	for i, f := range c.Fields {
		c.Fields[i] = f.Clone()
	}
	return &c
}

// Fold returns the form in which names that differ only in letter case are equal.
func Fold(name string) string { return strings.ToLower(name) }

// IndexName returns the position of name in names, exactly or, failing that, in any letter case; or -1.
func IndexName(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	name = Fold(name)
	return slices.IndexFunc(names, func(n string) bool { return Fold(n) == name })
}

// A Merger merges many shapes into one, each in time proportional to its own size.
// Between its calls nothing else may add fields to the shapes that it has widened.
//
// Fields pair up as a Field's Path finds them: exactly or, failing that, in any letter case.
// So "level" and "Level" are one field until some row holds both.
type Merger struct {
	indexes map[*Shape]spellings
}

// spellings groups fields by folded name.
type spellings map[string][]*Shape

func (s spellings) add(fields []*Shape) spellings {
	for _, f := range fields {
		folded := Fold(f.Name)
		s[folded] = append(s[folded], f)
	}
	return s
}

// pick returns the one of a name's spellings that a path with that name reads.
func pick(group []*Shape, name string) *Shape {
	for _, f := range group {
		if f.Name == name {
			return f
		}
	}
	return group[len(group)-1]
}

// Merge is dst.Merge(src).
func (m *Merger) Merge(dst, src *Shape) { m.merge(dst, src, MaxColumns) }

func (m *Merger) merge(dst, src *Shape, maxFields int) {
	dst.Widen(src)
	if len(src.Fields) == 0 {
		return
	}
	if slices.EqualFunc(dst.Fields, src.Fields, func(a, b *Shape) bool { return a.Name == b.Name }) {
		for i, f := range src.Fields {
			m.merge(dst.Fields[i], f, MaxNestedKeys)
		}
		return
	}
	known, given, had := m.index(dst), spellings{}.add(src.Fields), len(dst.Fields)
	for _, f := range src.Fields {
		folded := Fold(f.Name)
		reads := func(k *Shape) bool { return pick(given[folded], k.Name) == f }
		if len(dst.Fields) == maxFields || slices.ContainsFunc(known[folded], reads) {
			continue
		}
		// A new spelling also reads the earlier rows, which had only the old ones.
		added := &Shape{Name: f.Name}
		for _, k := range known[folded] {
			m.merge(added, k, MaxNestedKeys)
		}
		dst.Fields = append(dst.Fields, added)
	}
	known.add(dst.Fields[had:])
	for folded, group := range given {
		for _, k := range known[folded] {
			m.merge(k, pick(group, k.Name), MaxNestedKeys)
		}
	}
}

func (m *Merger) index(s *Shape) spellings {
	if m.indexes == nil {
		m.indexes = map[*Shape]spellings{}
	}
	if m.indexes[s] == nil {
		m.indexes[s] = spellings{}.add(s.Fields)
	}
	return m.indexes[s]
}
