package operator

import (
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

func TestOneLastingRowDoesNotKeepABacklogFromExpiring(t *testing.T) {
	types := []column.Type{column.Int, column.Int} // a key and a deadline
	spec := Join{NullSafe: []bool{false}, Sides: [2]JoinSide{
		{Keys: []int{0}, Transient: true}, {Keys: []int{0}, Keep: []int{1}, Deadlines: []Bound{{Column: 1}}},
	}}
	j, none, rows := spec.Start(Env{Input: types, Side: types, BatchRows: 100}, Discard), column.NewBatch(types), column.NewBatch(types)
	for now := range column.Time(5000) {
		rows.Reset(100)
		column.Fill(rows.Time, now)
		column.Fill(rows.Cols[0].Words, now)
		if column.Fill(rows.Cols[1].Words, now+10); now%1000 == 50 {
			rows.Cols[1].Words[0] = column.MaxTime
		}
		if err := j.(Binary).PushBoth(none, rows); err != nil {
			t.Fatal(err)
		}
	}
	if bytes := state.Bytes(j); bytes > 1<<20 {
		t.Errorf("about a thousand rows take %d bytes", bytes)
	}
}
