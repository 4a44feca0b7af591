package syntax

// A Statement is one of *Query, *CreateSource, *CreateView, *CreateSink, *Explain and *Describe.
// Its span leaves out the semicolon.
type Statement interface {
	Node
	isStatement()
}

// A CreateSource is CREATE STREAM or CREATE TABLE.
type CreateSource struct {
	Pos
	OrReplace  bool
	Table      bool
	Name       Ident
	Columns    []*ColumnDef // empty if they are to be inferred
	PrimaryKey []Ident      // whether written on a column or on its own
	Watermark  *Watermark
	Options    []*Option
}

// A ColumnDef declares one column.
type ColumnDef struct {
	Pos
	Name    Ident
	Type    TypeName
	NotNull bool
}

// A Watermark is WATERMARK FOR Column AS Expr.
type Watermark struct {
	Pos
	Column *Name
	Expr   Expr
}

// An Option is one name = value of a WITH list. No name appears twice in a list.
type Option struct {
	Pos
	Name  string // lower case
	Value Expr   // a bare word or dotted name arrives as a string *Literal
}

// A CreateView is CREATE [MATERIALIZED] VIEW, or CREATE ALERT.
type CreateView struct {
	Pos
	OrReplace    bool
	Materialized bool
	Name         Ident
	Columns      []Ident
	Options      []*Option
	Query        *Query
}

// A CreateSink is CREATE SINK Name FROM From.
type CreateSink struct {
	Pos
	OrReplace bool
	Name      Ident
	From      *Name
	Options   []*Option
}

// An Explain is EXPLAIN [ANALYZE] Query.
type Explain struct {
	Pos
	Analyze bool
	Query   *Query
}

// A Describe asks for the columns of a *Name, a *Path or a *Query.
type Describe struct {
	Pos
	Source Source
}

func (*Query) isStatement()        {}
func (*CreateSource) isStatement() {}
func (*CreateView) isStatement()   {}
func (*CreateSink) isStatement()   {}
func (*Explain) isStatement()      {}
func (*Describe) isStatement()     {}
