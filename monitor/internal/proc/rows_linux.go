package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"unowned/monitor/internal/fact"
)

// runTime is how long a process has run, to the nanosecond. It costs a tenth of reading its stat
// file, and a process that has not run has not forked, changed its program or opened a file.
type runTime int64

// runTimeOf is zero for a process that is gone. It has to be asked before the reading that it dates.
func (t *Table) runTimeOf(pid int) runTime {
	const schedulerClock = 2 // CPUCLOCK_SCHED, as clock_getcpuclockid(3) encodes it
	var ran unix.Timespec
	if t.polled { // the call never blocks, and leaves the zero where it fails
		_, _ = unix.RawSyscallNoError(unix.SYS_CLOCK_GETTIME, uintptr(^pid<<3|schedulerClock), uintptr(unsafe.Pointer(&ran)), 0)
	}
	return runTime(ran.Nano())
}

// stillAt distrusts a round number: a kernel that counts in ticks misses a short run.
func (r runTime) stillAt(earlier runTime) bool {
	return r == earlier && r%runTime(time.Millisecond) != 0
}

// row is the last reading of one PID.
type row struct {
	Entry
	ran runTime
	// living is false for a zombie, a kernel thread, and a process that is gone or hidden.
	living bool
	// parent is nil if that is not in the table.
	parent *row
}

// rows keeps the table between listings, and reads again only what can have changed.
type rows struct {
	pids  []int
	order []*row
	byPID map[int]*row
	// entries is the room in which List answers.
	entries []Entry
}

func (t *Table) list() ([]Entry, error) {
	pids, err := t.pids()
	if err == nil {
		err = t.update(pids)
	}
	if err != nil {
		t.forget()
		return nil, err
	}
	var uptime unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime); err != nil {
		return nil, err
	}
	booted := time.Now().Round(0).Add(-time.Duration(uptime.Nano()))
	entries := slices.Grow(t.rows.entries[:0], len(t.rows.order))
	for _, r := range t.rows.order {
		if r.living {
			r.Started = booted.Add(time.Duration(r.Start) * tick)
			entries = append(entries, r.Entry)
		}
	}
	t.rows.entries = entries
	return entries, nil
}

func (t *Table) update(pids []int) error {
	anyEnded := t.rows.arrange(pids)
	for _, r := range t.rows.order {
		if ran := t.runTimeOf(r.PID); !ran.stillAt(r.ran) {
			was, lived := r.ID, r.living
			if err := t.readRow(r, ran); err != nil {
				return err
			}
			anyEnded = anyEnded || lived && (!r.living || r.ID != was)
		}
	}
	if !t.polled {
		return nil
	}
	// These change while a process sleeps: another's end takes its parent or its terminal away. A
	// parent that cannot be seen may have ended at any time.
	for _, r := range t.rows.order {
		if r.living && (anyEnded && r.HasTerminal || r.Parent > 1 && !r.hasParent()) {
			if err := t.readRow(r, r.ran); err != nil {
				return err
			}
		}
	}
	return nil
}

// arrange gives each PID a row, and reports whether it dropped that of a living process.
func (all *rows) arrange(pids []int) (anyEnded bool) {
	if slices.Equal(pids, all.pids) {
		return false
	}
	earlier := all.byPID
	all.pids, all.order, all.byPID = pids, make([]*row, len(pids)), make(map[int]*row, len(pids))
	for i, pid := range pids {
		r := earlier[pid]
		if delete(earlier, pid); r == nil {
			r = &row{}
			r.PID = pid
		}
		all.order[i], all.byPID[pid] = r, r
	}
	for _, r := range earlier {
		anyEnded, r.living, r.parent = anyEnded || r.living, false, nil
	}
	return anyEnded
}

func (r *row) hasParent() bool {
	return r.parent != nil && r.parent.living && r.parent.ParentOf(&r.Row)
}

func (s *system) readRow(r *row, ran runTime) error {
	entry, err := s.entry(r.PID)
	switch {
	case err == nil:
		r.Entry, r.parent = entry, s.rows.byPID[entry.Parent]
	case !errors.Is(err, ErrGone) && !errors.Is(err, fs.ErrPermission):
		// A live owner that is missing from the table would look dead.
		return fmt.Errorf("process %d: %w", r.PID, err)
	}
	r.ran, r.living = ran, err == nil
	return nil
}

func (s *system) entry(pid int) (Entry, error) {
	st, err := s.stat(pid)
	if err != nil {
		return Entry{}, err
	}
	if st.ended() || st.kernelThread {
		return Entry{}, ErrGone
	}
	// The folder is its user's even where the files in it are root's.
	var folder unix.Stat_t
	if err := unix.Stat("/proc/"+strconv.Itoa(pid), &folder); err != nil {
		return Entry{}, orGone(err)
	}
	return Entry{Image: st.image, Row: fact.Row{
		ID:          fact.ID{PID: pid, Start: st.startTicks},
		Parent:      st.parent,
		Session:     st.session,
		Job:         st.job,
		Mine:        folder.Uid == s.uid,
		HasTerminal: st.hasTerminal,
		IgnoresHUP:  st.ignoredSignals&(1<<(unix.SIGHUP-1)) != 0,
		CPU:         time.Duration(st.cpuTicks) * tick,
		MemoryBytes: st.rssPages * uint64(os.Getpagesize()),
	}}, nil
}
