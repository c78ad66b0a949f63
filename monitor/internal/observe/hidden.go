package observe

import (
	"slices"

	"unowned/monitor/internal/fact"
)

// hider is a Source whose table can leave out living processes.
type hider interface{ Hides(pid int) bool }

// hidden asks only about the missing processes that a candidate names, or has as its parent.
func (o *Observer) hidden(processes []fact.Process) []int {
	source, ok := o.source.(hider)
	if !ok {
		return nil
	}
	missing := map[int]bool{}
	for i := range processes {
		if p := &processes[i]; p.Wiring != uninspected {
			missing[p.Parent] = true
			for _, marker := range p.Markers {
				missing[marker.PID] = true
			}
		}
	}
	for i := range processes {
		delete(missing, processes[i].PID)
	}
	var hidden []int
	for pid := range missing {
		if source.Hides(pid) {
			hidden = append(hidden, pid)
		}
	}
	slices.Sort(hidden)
	return hidden
}
