package ingest

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

// idleAfter is how long a partition with nothing to read holds the others back.
const idleAfter = value.MicrosPerSecond

// partitions follows the times of a live input that is several sequences of rows, such as the files of a glob. Each is
// judged late by its own rows alone, and the input has come as far as the slowest that is not idle.
type partitions struct {
	newest map[int64]column.Time
	// heard has, for each partition that is not idle, when its last rows arrived.
	heard map[int64]column.Time
	// behind are those that are known to have more.
	behind []int64
	most   column.Time
}

func newPartitions() *partitions {
	return &partitions{newest: map[int64]column.Time{}, heard: map[int64]column.Time{}, most: column.Dawn}
}

func (p *partitions) newestOf(partition int64) column.Time {
	if t, ok := p.newest[partition]; ok {
		return t
	}
	return column.Dawn
}

func (p *partitions) note(j *job, newest column.Time) {
	if newest != column.Dawn {
		p.newest[j.Start.File], p.heard[j.Start.File], p.most = newest, j.arrival, max(p.most, newest)
		j.File.Reached(newest)
	}
}

// reached returns the newest time of the slowest partition, as of the given arrival.
func (p *partitions) reached(now column.Time) column.Time {
	least := p.most
	for _, partition := range p.behind {
		least = min(least, p.newestOf(partition))
	}
	for partition, heard := range p.heard {
		if now-heard < idleAfter {
			least = min(least, p.newest[partition])
		} else if !slices.Contains(p.behind, partition) {
			delete(p.heard, partition)
		}
	}
	return least
}

// promiseReached raises the frontier to where every partition has come, less the lateness.
func (in *input) promiseReached(now column.Time) {
	if t := in.partitions.reached(now); t != column.Dawn {
		in.Mark.Promised = max(in.Mark.Promised, t-in.Mark.Lateness)
	}
}
