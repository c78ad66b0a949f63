package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"unowned/monitor/internal/fact"
)

const (
	tick                 = 10 * time.Millisecond // USER_HZ is 100 on every architecture that Go supports
	clockAwake, clockAll = unix.CLOCK_MONOTONIC, unix.CLOCK_BOOTTIME
	// maxRead is more than the kernel allows for arguments and environment under a default stack limit.
	maxRead = 8 << 20
)

type system struct {
	boot       string
	namespace  uint64
	uid        uint32
	streamsErr error
	reader
}

func (s *system) open() error {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return err
	}
	// Signals go by the PIDs of our namespace, so /proc has to be that namespace's.
	if self, err := os.Readlink("/proc/self"); err != nil || self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc belongs to another PID namespace")
	}
	s.namespace = s.namespaceOf("/proc/self/ns/pid")
	s.boot = fmt.Sprintf("%s/%d", bytes.TrimSpace(boot), s.namespace)
	s.uid = uint32(os.Geteuid())
	return nil
}

func (t *Table) list() ([]Entry, error) {
	var uptime unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime); err != nil {
		return nil, err
	}
	booted := time.Now().Round(0).Add(-time.Duration(uptime.Nano()))
	pids, err := t.pids()
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(pids))
	for _, pid := range pids {
		entry, err := t.entry(pid, booted)
		switch {
		case err == nil:
			entries = append(entries, entry)
		case !errors.Is(err, ErrGone) && !errors.Is(err, fs.ErrPermission):
			// A live owner that is missing from the table would look dead.
			return nil, fmt.Errorf("process %d: %w", pid, err)
		}
	}
	return entries, nil
}

func (t *Table) pids() ([]int, error) {
	if t.scope == nil {
		return numbersIn("/proc")
	}
	var pids []int
	seen := map[int]bool{}
	for queue := t.scope(); len(queue) > 0; queue = queue[1:] {
		if pid := queue[0]; !seen[pid] {
			seen[pid] = true
			pids = append(pids, pid)
			queue = append(queue, t.children(pid)...)
		}
	}
	return pids, nil
}

func (s *system) children(pid int) []int {
	var children []int
	threads, _ := numbersIn(procPath(pid, "task")) // one that has ended has none
	for _, thread := range threads {
		list, _ := s.read(procPath(pid, "task/"+strconv.Itoa(thread)+"/children"))
		for child := range bytes.FieldsSeq(list) {
			children = append(children, int(digits(child)))
		}
	}
	return children
}

func (s *system) entry(pid int, booted time.Time) (Entry, error) {
	st, err := s.stat(pid)
	if err != nil {
		return Entry{}, err
	}
	if st.ended() || st.kernelThread {
		return Entry{}, ErrGone
	}
	var folder unix.Stat_t
	if err := unix.Stat(procPath(pid, ""), &folder); err != nil {
		return Entry{}, orGone(err)
	}
	return Entry{Image: st.image, Row: fact.Row{
		ID:          fact.ID{PID: pid, Start: st.startTicks},
		Parent:      st.parent,
		Session:     st.session,
		Job:         st.job,
		Mine:        folder.Uid == s.uid && (s.uid != 0 || s.runByRoot(pid)),
		HasTerminal: st.hasTerminal,
		IgnoresHUP:  st.ignoredSignals&(1<<(unix.SIGHUP-1)) != 0,
		Started:     booted.Add(time.Duration(st.startTicks) * tick),
		CPU:         time.Duration(st.cpuTicks) * tick,
		MemoryBytes: st.rssPages * uint64(os.Getpagesize()),
	}}, nil
}

// runByRoot goes by the real user. The folder has the effective one, which is root for anybody's
// setuid program.
func (s *system) runByRoot(pid int) bool {
	status, _ := s.read(procPath(pid, "status")) // unread, it is nobody's
	return bytes.Contains(status, []byte("\nUid:\t0\t"))
}

// Hides reports whether a process exists though /proc does not show it. Under hidepid that is true
// of other users' processes, and of the user's own that are not dumpable.
func (t *Table) Hides(pid int) bool {
	return pid > 0 && unix.Access(procPath(pid, "stat"), unix.F_OK) != nil && !errors.Is(unix.Kill(pid, 0), unix.ESRCH)
}

// Describe reads a process's command line and environment.
func (t *Table) Describe(id fact.ID) (Description, error) {
	line, err := t.read(procPath(id.PID, "cmdline"))
	if err != nil {
		return Description{}, err
	}
	d := Description{Args: splitZeros(line)}
	if env, err := t.read(procPath(id.PID, "environ")); err == nil {
		d.Env = append(Environment{}, splitZeros(env)...)
	}
	d.Service = d.Env.Get("SYSTEMD_EXEC_PID") == strconv.Itoa(id.PID)
	d.Exe = t.link(procPath(id.PID, "exe"))
	if ns := t.namespaceOf(procPath(id.PID, "ns/pid")); ns != 0 && ns != t.namespace {
		d.Namespace, d.InnerPID = ns, t.innerPID(id.PID)
	}
	return d, nil
}

func (s *system) namespaceOf(path string) uint64 {
	return digits([]byte(strings.TrimPrefix(s.link(path), "pid:[")))
}

func (s *system) innerPID(pid int) int {
	status, _ := s.read(procPath(pid, "status")) // unread, it matches no marker
	_, rest, _ := bytes.Cut(status, []byte("\nNSpid:"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return int(digits(line[bytes.LastIndexByte(line, '\t')+1:]))
}

// splitZeros drops the padding that a shorter title leaves behind.
func splitZeros(block []byte) []string {
	if block = bytes.TrimRight(block, "\x00"); len(block) == 0 {
		return nil
	}
	return strings.Split(string(block), "\x00")
}
