package syntax

// A Query is a body with the clauses that apply to the whole of it. Absent clauses are nil.
type Query struct {
	Pos
	With          []*CTE
	Body          QueryBody
	OrderBy       []*OrderItem
	Limit, Offset Expr
	EmitEvery     Expr // a size (see [Window])
}

// A CTE is one named query of a WITH clause.
type CTE struct {
	Pos
	Name    Ident
	Columns []Ident
	Query   *Query
}

// A QueryBody is one of *Select, *SetOp, *Values, *ToStream, *Alert and *Query. It is a *Query only
// where parentheses hold clauses of their own.
type QueryBody interface {
	Node
	isQueryBody()
}

// A Select is one SELECT block.
type Select struct {
	Pos
	Distinct   bool // false with DISTINCT ON
	DistinctOn []Expr
	Items      []*SelectItem
	From       FromItem // nil without FROM; commas are cross joins
	Where      Expr
	GroupBy    []Expr
	GroupByAll bool
	Having     Expr
	Windows    []*NamedWindow
	Qualify    Expr
}

// A SelectItem is one entry of a select list.
type SelectItem struct {
	Pos
	Expr  Expr
	Alias *Ident
}

// A NamedWindow is one definition of a WINDOW clause.
type NamedWindow struct {
	Pos
	Name Ident
	Over *Over
}

// SetOpKind names a set operation by its keyword.
type SetOpKind string

// The set operations.
const (
	Union     SetOpKind = "UNION"
	Except    SetOpKind = "EXCEPT"
	Intersect SetOpKind = "INTERSECT"
)

// A SetOp combines two queries.
type SetOp struct {
	Pos
	Kind        SetOpKind
	All         bool
	Left, Right QueryBody
}

// Values is a VALUES list. Its rows all have the same length.
type Values struct {
	Pos
	Rows []*Row
}

// StreamKind names a relation-to-stream operator by its keyword.
type StreamKind string

// The relation-to-stream operators.
const (
	IStream StreamKind = "ISTREAM"
	DStream StreamKind = "DSTREAM"
	RStream StreamKind = "RSTREAM"
)

// An Alert is KEY (Keys) FOR For AS Query. CREATE ALERT makes a view of it.
type Alert struct {
	Pos
	Keys  []Ident
	For   Expr // a size, or nil
	Query *Query
}

// A ToStream is ISTREAM(Query) and its like, or SELECT ISTREAM(...) with all its clauses moved inside.
type ToStream struct {
	Pos
	Kind  StreamKind
	Query *Query
}

// A FromItem is a *TableRef or a *Join.
type FromItem interface {
	Node
	isFromItem()
}

// A TableRef is a source with what may follow it in FROM.
type TableRef struct {
	Pos
	Source  Source
	Lateral bool
	Alias   *Ident
	Columns []Ident // column aliases
	Window  *Window
	Sample  Expr // a percentage
}

// A Source is one of *Name, *Path, *Query, *WindowTable, *Unnest and *Join. It is a *Join only
// where a join in parentheses has an alias, a window or a sample.
type Source interface {
	Node
	isSource()
}

// A Path is a file, glob or address in single quotes.
type Path struct {
	Pos
	Value string
}

// An Unnest is UNNEST(Expr) [WITH ORDINALITY].
type Unnest struct {
	Pos
	Expr       Expr
	Ordinality bool
}

// WindowTableKind names a window table function by its keyword.
type WindowTableKind string

// The window table functions.
const (
	Tumble  WindowTableKind = "TUMBLE"
	Hop     WindowTableKind = "HOP"
	Session WindowTableKind = "SESSION"
)

// A WindowTable is TUMBLE, HOP or SESSION, in either spelling.
type WindowTable struct {
	Pos
	Kind        WindowTableKind
	Input       *TableRef
	PartitionBy []Expr // SESSION only
	Time        *Name
	Size        Expr // a size (see [Window]); the gap of a SESSION
	Slide       Expr // a size; HOP only
	Zone        Expr // optional; not for SESSION
}

// WindowKind names a bracket window by its keyword.
type WindowKind string

// The bracket windows.
const (
	RangeWindow WindowKind = "RANGE"
	RowsWindow  WindowKind = "ROWS"
	NowWindow   WindowKind = "NOW"
)

// A Window is a window in brackets. [WHERE p] alone is an unbounded RANGE.
//
// A size is a number *Literal that is not negative (ticks, or rows), or a *Cast of a string
// *Literal to interval. The sizes of ROWS are always numbers.
type Window struct {
	Pos
	Kind        WindowKind
	PartitionBy []Expr
	Size        Expr // nil for UNBOUNDED and NOW
	Slide       Expr
	Recent      bool
	Where       Expr
}

// JoinKind names a join by its keyword.
type JoinKind string

// The kinds of join.
const (
	CrossJoin JoinKind = "CROSS"
	InnerJoin JoinKind = "INNER"
	LeftJoin  JoinKind = "LEFT"
	RightJoin JoinKind = "RIGHT"
	FullJoin  JoinKind = "FULL"
	SemiJoin  JoinKind = "SEMI"
	AntiJoin  JoinKind = "ANTI"
)

// A Join has exactly one of Natural, On and Using, unless it is a CrossJoin, which has none.
type Join struct {
	Pos
	Kind        JoinKind
	AsOf        bool // Kind is InnerJoin or LeftJoin
	Natural     bool
	Left, Right FromItem
	On          Expr
	Using       []Ident
}

func (*Query) isQueryBody()    {}
func (*Select) isQueryBody()   {}
func (*SetOp) isQueryBody()    {}
func (*Values) isQueryBody()   {}
func (*ToStream) isQueryBody() {}
func (*Alert) isQueryBody()    {}

func (*TableRef) isFromItem() {}
func (*Join) isFromItem()     {}

func (*Name) isSource()        {}
func (*Path) isSource()        {}
func (*Query) isSource()       {}
func (*WindowTable) isSource() {}
func (*Unnest) isSource()      {}
func (*Join) isSource()        {}
