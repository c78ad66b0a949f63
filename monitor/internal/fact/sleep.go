package fact

import (
	"slices"
	"time"
)

// SleepMark says how long the machine had slept since its boot, at some time.
type SleepMark struct {
	At    time.Time     `json:"at"`
	Total time.Duration `json:"total"`
	// Skipped is how far the clock had just been set ahead.
	Skipped time.Duration `json:"skipped,omitzero"`
}

// Sleep is the total now, and the watcher's earlier marks, oldest first.
type Sleep struct {
	Total time.Duration
	Marks []SleepMark
}

// Since returns the most that the machine can have slept since a time, or its clock have skipped.
// The system gives only a total, so sleep that no watcher has dated counts as if it were recent.
func (s Sleep) Since(t time.Time) time.Duration {
	var skipped time.Duration
	for _, mark := range s.Marks {
		if mark.At.After(t) {
			skipped += mark.Skipped
		}
	}
	for _, mark := range slices.Backward(s.Marks) {
		if !mark.At.After(t) && mark.Total <= s.Total+time.Second {
			return skipped + max(0, s.Total-mark.Total)
		}
	}
	return skipped + s.Total
}
