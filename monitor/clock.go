package monitor

import (
	"time"

	"unowned/monitor/internal/fact"
	"unowned/monitor/internal/proc"
)

// instant is one reading of the machine's clocks.
type instant struct {
	// wall is the time of day, which may be set. Go's monotonic reading comes with it.
	wall time.Time
	// awake has no fixed start. asleep is the total since the boot.
	awake, asleep time.Duration
}

var launched = time.Now()

func readClocks() instant {
	now := time.Now()
	return instant{wall: now, awake: now.Sub(launched), asleep: proc.Asleep()}
}

// step is how far the time of day was set, or carried, beyond the time that has passed.
func (now instant) step(earlier instant) time.Duration {
	return now.wall.Round(0).Sub(earlier.wall.Round(0)) - (now.awake - earlier.awake) - (now.asleep - earlier.asleep)
}

// clockNoise is more than the rounding of the clocks, and the gap between two readings.
const clockNoise = 2 * time.Second

// markSleep dates the sleep that is new since the last mark, and any step of the clock ahead: no
// session was idle in either. It reports whether the machine has slept.
func (m *Monitor) markSleep(now instant, step time.Duration) (bool, error) {
	const mostMarks = 500
	m.mutex.Lock()
	defer m.mutex.Unlock()
	mark, marked := fact.SleepMark{At: now.wall, Total: now.asleep}, time.Duration(0)
	if n := len(m.sleepMarks); n > 0 {
		marked = m.sleepMarks[n-1].Total
	}
	if step >= clockNoise {
		mark.Skipped = step
	} else if (mark.Total - marked).Abs() < clockNoise {
		return false, nil
	}
	if mark.Total <= marked-clockNoise { // a new boot, on a system where identities outlast one
		m.sleepMarks = nil
	}
	m.sleepMarks = append(m.sleepMarks[max(0, len(m.sleepMarks)-mostMarks):], mark)
	return mark.Total >= marked+clockNoise, m.ledger.SaveSleepMarks(m.sleepMarks)
}
