// Package weir runs continuous SQL inside a Go program.
//
// [Open] an engine and declare streams with [Engine.Exec]. [Subscribe] to a query, give a stream its rows with [Append]
// or [Stream.AppendColumns], and range over the results. [Query] does the same for a result that is wanted once, such as
// one over files. [Engine.Register] lets SQL call Go functions.
//
// Results are exact, and nothing is dropped to keep up: a subscriber that falls behind makes appends wait. So append
// and read in different goroutines, unless the rows are few.
//
// # Rows
//
// A row is a struct with an exported field for each column. Names match without regard to letter case or the
// underscores between words, so UserID is user_id. The tag `weir:"name"` gives a field another column, and `weir:"-"`
// none. The fields of an embedded struct count as the outer one's.
//
// A result can also be read as []any, as map[string]any or, if it has one column, as that column's own type.
//
// # Types
//
//	BOOLEAN          bool
//	BIGINT           int64, or any integer type that the value fits; a result can be a float64
//	DOUBLE           float64 or float32; a result that is whole can be an integer
//	DECIMAL          string, which is exact, or float64
//	TEXT             string, which must be UTF-8
//	BYTEA            []byte
//	TIMESTAMP, DATE  time.Time, to the microsecond; results are in UTC
//	INTERVAL         time.Duration
//	INET             netip.Prefix or netip.Addr
//	JSON             json.RawMessage
//
// Types defined from the basic ones work too, and a string holds the text form of any value. NULL is a nil pointer,
// slice or interface. To read a NULL into anything else is an error, and so is a value that does not fit.
//
// # Inputs
//
// Queries can also read files and named pipes in any of the text formats. Each binary format is linked only if its
// package under format/ is imported. This package links nothing that opens a network connection.
package weir
