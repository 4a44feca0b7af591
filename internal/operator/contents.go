package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// contents is a grouping whose groups can all be given out at once.
type contents struct {
	*groups
	// bag gives each group as many times as it has rows, which undoes the grouping.
	bag bool
	// list has the groups in the order they were made. Empty ones stay until a sweep.
	list    []state.Addr
	sweepAt int64
	out     Receiver
	limit   int
	rows    *column.Batch // on their way out; many small reports share a batch
}

// leastSweep is how many groups there must be before empty ones are worth looking for.
const leastSweep = 4096

func newContents(g Grouping, bag bool, env Env, out Receiver) contents {
	return contents{
		groups: newGroups(g, env, bag || g.Removal != aggregate.Never), bag: bag, sweepAt: leastSweep,
		out: out, limit: env.BatchRows, rows: column.NewBatch(env.Output),
	}
}

func (c *contents) apply(b *column.Batch) (records []state.Addr, err error) {
	if int64(len(c.list)) >= c.sweepAt {
		c.sweep()
	}
	records, created := c.find(b)
	c.list = append(c.list, created...)
	return records, c.set.Update(records, b, nil, nil)
}

// sweep deletes the groups that have no rows.
func (c *contents) sweep() {
	if c.Removal != aggregate.Never {
		c.list = slices.DeleteFunc(c.list, func(r state.Addr) bool {
			empty := c.set.Count(c.count, r) == 0
			if empty {
				c.table.Delete(r)
			}
			return empty
		})
	}
	c.sweepAt = max(leastSweep, 2*int64(len(c.list)))
}

// report gives every group. It calls stamp to append the times of each run of them to a batch.
func (c *contents) report(stamp func(b *column.Batch, records []state.Addr)) error {
	c.sweep()
	for list := c.list; len(list) > 0; {
		b, at := c.rows, c.rows.Len()
		records := list[:min(len(list), c.limit-at)]
		list = list[len(records):]
		c.table.Keys().Load(records, b.Cols)
		for i := range c.Keys {
			b.Cols[i].Own(at)
		}
		if err := c.set.Results(records, b.Cols[len(c.Keys):]); err != nil {
			return err
		}
		for _, r := range records[:len(records)*column.Bit(c.bag)] {
			b.Diff = append(b.Diff, c.set.Count(c.count, r))
		}
		if stamp(b, records); b.Len() == c.limit {
			if err := c.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *contents) flush() error {
	if c.rows.Len() == 0 {
		return nil
	}
	defer c.rows.Reset(0)
	return c.out.Push(c.rows)
}

func (c *contents) Visit(v *state.Visitor) {
	c.groups.Visit(v)
	state.Slice(v, &c.list)
	state.Value(v, &c.sweepAt)
}

func appendCopies(times []column.Time, t column.Time, n int) []column.Time {
	times = column.Sized(times, len(times)+n)
	column.Fill(times[len(times)-n:], t)
	return times
}
