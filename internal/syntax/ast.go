// Package syntax turns SQL text into a tree. It knows no catalog, types or functions.
//
// The tree is smaller than the language: operators and special forms are all a [Call], typed
// literals are a [Cast], and each construct with two spellings has one node. No node is shared, and
// no tree is deeper than [MaxDepth], so later passes may recurse freely.
package syntax

import "strings"

// A Node is any part of the tree. Every node embeds the [Pos] of its text.
type Node interface {
	Span() Pos
}

// An Ident is one identifier, spelt as the user wrote it, less any quotes.
type Ident struct {
	Pos
	Name   string
	Quoted bool
}

// Matches reports whether id refers to name: exactly if it was quoted, in any letter case if not.
func (id Ident) Matches(name string) bool {
	return id.Name == name || !id.Quoted && strings.EqualFold(id.Name, name)
}

// An Expr is one of *Literal, *Name, *Star, *Call, *Cast, *Case, *Row, *Subquery, *Exists and *Quantified.
type Expr interface {
	Node
	isExpr()
}

// LiteralKind says how to read a [Literal].
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral   LiteralKind = iota // Value is empty
	BoolLiteral                      // Value is "true" or "false"
	NumberLiteral                    // Value is decimal, without underscores: "-12", ".5", "1e3"
	StringLiteral                    // Value has its escapes resolved
)

// A Literal is a constant.
type Literal struct {
	Pos
	Kind  LiteralKind
	Value string
}

// A Name is a dotted path, a.b.c, with at least one part.
type Name struct {
	Pos
	Parts []Ident
}

// String returns the parts joined by dots, without quotes.
func (n *Name) String() string {
	parts := make([]string, len(n.Parts))
	for i, part := range n.Parts {
		parts[i] = part.Name
	}
	return strings.Join(parts, ".")
}

// A Star is * or t.* in a select list, and appears nowhere else.
type Star struct {
	Pos
	Qualifier []Ident
	Exclude   []*Name
}

// A Call is a function call, an operator or a special form such as BETWEEN.
type Call struct {
	Pos
	Name        string // lower case
	Operator    bool   // written as an operator or with keywords, so the user never typed Name(...)
	Subscript   bool   // a -> that was written x[i]
	Args        []Expr
	Named       []*NamedArg // these follow Args
	Distinct    bool
	Star        bool         // count(*); Args is empty
	OrderBy     []*OrderItem // inside the parentheses
	WithinGroup []*OrderItem
	Filter      Expr
	Over        *Over

	label string // the column name of a special form
}

// A NamedArg is an argument written name => value.
type NamedArg struct {
	Pos
	Name  string // lower case
	Value Expr
}

// A Cast is CAST, TRY_CAST, :: or a typed literal. INTERVAL 5 MINUTES is a Cast of '5 minute'.
type Cast struct {
	Pos
	Expr Expr
	Type TypeName
	Try  bool
}

// A TypeName is a type as written. Whether it exists is not checked.
type TypeName struct {
	Pos
	Name string // lower-case words without the arguments: "double precision", "timestamp with time zone"
	Args []int
}

// A Case is CASE [Operand] WHEN ... [ELSE Else] END.
type Case struct {
	Pos
	Operand Expr // nil if each When holds a whole condition
	Whens   []*When
	Else    Expr
}

// A When is one branch of a [Case].
type When struct {
	Pos
	Condition, Result Expr
}

// A Row is (a, b, ...) with at least two items, or one row of [Values] with at least one.
type Row struct {
	Pos
	Items []Expr
}

// A Subquery is a query used as a value.
type Subquery struct {
	Pos
	Query *Query
}

// An Exists is EXISTS (Query).
type Exists struct {
	Pos
	Query *Query
}

// A Quantified is Left Op ANY (Query) or Left Op ALL (Query). IN is = ANY; NOT IN is not(= ANY).
type Quantified struct {
	Pos
	Left  Expr   // a *Row if the query has several columns
	Op    string // one of = <> < <= > >=
	All   bool
	Query *Query
}

// An OrderItem is one sort key.
type OrderItem struct {
	Pos
	Expr       Expr
	Desc       bool
	NullsFirst bool // equal to Desc unless the text says otherwise, as in PostgreSQL
}

// An Over is the window of an analytic function, or a definition in a WINDOW clause.
type Over struct {
	Pos
	Base        *Ident // the named window that this one is or extends
	PartitionBy []Expr
	OrderBy     []*OrderItem
	Frame       *Frame
}

// A Frame is ROWS or RANGE BETWEEN Start AND End. End is never of an earlier kind than Start.
type Frame struct {
	Pos
	Rows       bool
	Start, End Bound
}

// BoundKind says where one end of a [Frame] lies.
type BoundKind uint8

// The kinds of bound, from earliest to latest.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// A Bound is one end of a [Frame].
type Bound struct {
	Kind   BoundKind
	Offset Expr // a size (see [Window]), for Preceding and Following
}

func (*Literal) isExpr()    {}
func (*Name) isExpr()       {}
func (*Star) isExpr()       {}
func (*Call) isExpr()       {}
func (*Cast) isExpr()       {}
func (*Case) isExpr()       {}
func (*Row) isExpr()        {}
func (*Subquery) isExpr()   {}
func (*Exists) isExpr()     {}
func (*Quantified) isExpr() {}
