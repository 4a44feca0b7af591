package dataflow

import (
	"fmt"
	"sync"

	"github.com/weir-dsms/weir/internal/state"
)

// A Snapshot is the state of every task at one point of the input. A barrier travels with the rows, and each task adds
// its part as the barrier passes, so the flow does not stop for it.
type Snapshot struct {
	mu    sync.Mutex
	Parts map[string][]byte
}

func partName(stage, shard int) string { return fmt.Sprintf("stage %d shard %d", stage, shard) }

// Save adds a copy of h's state.
func (s *Snapshot) Save(name string, h state.Holder) error {
	data, err := state.Save(h)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Parts == nil {
		s.Parts = map[string][]byte{}
	}
	s.Parts[name] = data
	return err
}

// Restore gives a new holder the state that was saved under name.
func (s *Snapshot) Restore(name string, h state.Holder) error {
	if err := state.Restore(h, s.Parts[name]); err != nil {
		return fmt.Errorf("restoring %s: %w", name, err)
	}
	return nil
}
