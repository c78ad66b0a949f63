package verdict

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"unowned/monitor/internal/fact"
	"unowned/monitor/report"
)

// Remeasure brings a judgement up to date with an observation that differs only in times, memory
// and CPU use, under the same rules. Whatever was added to its groups stays, and the old Report is
// left as it is. If it returns false, the judgement is of no more use.
func (j *Judgement) Remeasure(seen fact.Observation) bool {
	old := &j.judge.seen
	// A lineage that has just grown can change the next verdict by itself.
	if !maps.Equal(j.Lineage, j.judge.Lineage) || seen.Self != old.Self || !slices.Equal(seen.Hidden, old.Hidden) ||
		!slices.EqualFunc(seen.Processes, old.Processes, sameButForMeasurements) {
		return false
	}
	copy(old.Processes, seen.Processes) // where the nodes point
	old.Time, old.Sleep = seen.Time, seen.Sleep
	sessions := j.Report.Sessions
	j.Report.Groups = slices.Clone(j.Report.Groups)
	j.judge.measure(&j.Report)
	// Time reaches a verdict only through the state of a session.
	return slices.EqualFunc(sessions, j.Report.Sessions, func(a, b report.Session) bool { return a.State == b.State })
}

// sameButForMeasurements relies on the observer's keeping the Traits and Wiring that still hold.
func sameButForMeasurements(a, b fact.Process) bool {
	b.Started, b.MemoryBytes, b.CPU = a.Started, a.MemoryBytes, a.CPU
	if a.Activity != nil && b.Activity != nil {
		was, is := *a.Activity, *b.Activity
		if was.Last, is.Last = (time.Time{}), (time.Time{}); reflect.DeepEqual(was, is) {
			b.Activity = a.Activity
		}
	}
	return a == b
}
