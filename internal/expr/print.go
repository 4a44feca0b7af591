package expr

import (
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

func (c *Column) String() string {
	if c.Name == "" {
		return "#" + strconv.Itoa(c.Index)
	}
	return c.Name
}

func (t *Instant) String() string {
	if t.Now {
		return "now()"
	}
	return "_time"
}

func (l *Literal) String() string {
	if l.Value.IsNull(0) {
		return "NULL"
	}
	text, t := string(value.Append(nil, &l.Value, 0)), l.Type()
	if l.months != 0 {
		text = strings.TrimSuffix(strconv.FormatInt(l.months, 10)+" months "+text, " 00:00:00")
	}
	if t == column.Bool || t.Numeric() && !strings.ContainsAny(text, "IN") { // Infinity and NaN need their quotes
		return text
	}
	text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if t == column.Text {
		return text
	}
	return t.String() + " " + text
}

// How tightly the forms bind, loosest first.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsNot
	bindsIs
	bindsComparison
	bindsOperator
	bindsSum
	bindsProduct
	bindsPower
	bindsSign
	bindsAtom
)

var bindings = map[string]int{
	"or": bindsOr, "and": bindsAnd, "not": bindsNot,
	"is_null": bindsIs, "is_true": bindsIs, "is_false": bindsIs, "is_distinct_from": bindsIs,
	"=": bindsComparison, "<>": bindsComparison, "<": bindsComparison, "<=": bindsComparison,
	">": bindsComparison, ">=": bindsComparison,
	"in": bindsComparison, "like": bindsComparison, "ilike": bindsComparison, "similar_to": bindsComparison,
	"+": bindsSum, "-": bindsSum, "*": bindsProduct, "/": bindsProduct, "//": bindsProduct, "%": bindsProduct,
	"^": bindsPower,
}

func binding(e Expr) int {
	c, ok := e.(*Call)
	switch {
	case !ok && strings.HasPrefix(e.String(), "-"):
		return bindsSign
	case !ok:
		return bindsAtom
	case isSymbol(c.Name) && len(c.Args) == 1:
		return bindsSign
	case bindings[c.Name] != 0:
		return bindings[c.Name]
	case isSymbol(c.Name):
		return bindsOperator
	}
	return bindsAtom
}

// enclose prints e, in parentheses unless it binds at least as tightly as given.
func enclose(e Expr, tightness int) string {
	if binding(e) < tightness {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func join(exprs []Expr, separator string, tightness int) string {
	parts := make([]string, len(exprs))
	for i, e := range exprs {
		parts[i] = enclose(e, tightness)
	}
	return strings.Join(parts, separator)
}

func (c *Call) String() string {
	own, keyword := binding(c), strings.ToUpper(strings.ReplaceAll(c.Name, "_", " "))
	switch c.Name {
	case "cast":
		return enclose(c.Args[0], bindsAtom) + "::" + c.of.String()
	case "try_cast":
		return "try_cast(" + c.Args[0].String() + " AS " + c.of.String() + ")"
	case "case":
		return c.caseString()
	case "not":
		return "NOT " + enclose(c.Args[0], own)
	case "in":
		return enclose(c.Args[0], own+1) + " IN (" + join(c.Args[1:], ", ", 0) + ")"
	case "like", "ilike", "similar_to":
		return enclose(c.Args[0], own+1) + " " + keyword + " " + join(c.Args[1:], " ESCAPE ", own+1)
	}
	switch {
	case own == bindsAtom:
		return c.Name + "(" + join(c.Args, ", ", 0) + ")"
	case own == bindsSign:
		return c.Name + enclose(c.Args[0], bindsAtom)
	case len(c.Args) == 1:
		return enclose(c.Args[0], own+1) + " " + keyword
	}
	chains := own != bindsComparison && own != bindsIs
	return enclose(c.Args[0], own+column.Bit(!chains)) + " " + keyword + " " + join(c.Args[1:], " "+keyword+" ", own+1)
}

func (c *Call) caseString() string {
	text, args := "CASE", c.Args
	for ; len(args) > 1; args = args[2:] {
		text += " WHEN " + args[0].String() + " THEN " + args[1].String()
	}
	if otherwise := args[0].String(); otherwise != "NULL" {
		text += " ELSE " + otherwise
	}
	return text + " END"
}
