package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

// A Failure is a row on which an expression has no value. Err stays valid after the batch is gone.
type Failure struct {
	Row int
	Err error
}

// A fault is a failure on its way up the tree, where it may yet turn out to be irrelevant.
// It costs no allocation until it is reported.
type fault struct {
	kernel.Failure
	origin *application
}

// A faultList that is settled is in ascending order of row, with at most one fault for each.
type faultList []fault

// settle sorts l, keeping for each row the fault that was added first.
func (l *faultList) settle() {
	if len(*l) > 1 {
		slices.SortStableFunc(*l, func(a, b fault) int { return int(a.Row - b.Row) })
		*l = slices.CompactFunc(*l, func(a, b fault) bool { return a.Row == b.Row })
	}
}

// addAmong adds those of the faults that are on the given rows, which are ascending.
func (l *faultList) addAmong(faults faultList, rows []int32) {
	for _, f := range faults {
		if _, found := slices.BinarySearch(rows, f.Row); found {
			*l = append(*l, f)
		}
	}
}

func (l faultList) nullify(v *column.Vector) {
	for _, f := range l {
		v.SetNull(int(f.Row))
	}
}

// report appends a Failure for each fault, copying the values that its message shows.
func (l faultList) report(failures []Failure) []Failure {
	for _, f := range l {
		err := &rowError{call: f.origin.call, fault: f.Fault}
		for i, operand := range f.origin.call.operands() {
			if n := f.origin.operands[i]; n != nil {
				err.values = append(err.values, quoteValue(n.value, int(f.Row)))
			} else {
				err.values = append(err.values, quoteValue(&operand.(*Literal).Value, 0))
			}
		}
		failures = append(failures, Failure{Row: int(f.Row), Err: err})
	}
	return failures
}

// A rowError puts its message together only when asked.
type rowError struct {
	call   *Call
	fault  kernel.Fault
	values []string
}

func (e *rowError) Error() string {
	pairs := []string{"$$", "$"}
	for i, v := range e.values[:min(len(e.values), 9)] {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), v)
	}
	message := strings.NewReplacer(pairs...).Replace(string(e.fault))
	if e.call.Name == "sole_value" {
		return message // nobody wrote that call
	}
	return e.call.String() + ": " + message
}

// quoteValue returns row i of v as a message shows it.
func quoteValue(v *column.Vector, i int) string {
	const longest = 80
	if v.IsNull(i) {
		return "NULL"
	}
	text := value.Append(nil, v, i)
	if len(text) > longest {
		text = append([]byte(strings.ToValidUTF8(string(text[:longest]), "")), "..."...)
	}
	if v.Type == column.Text {
		return strconv.Quote(string(text))
	}
	return string(text)
}
