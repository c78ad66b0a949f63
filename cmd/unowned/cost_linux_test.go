package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// realBuildVariable names the folder of a build that, unlike the tests' own, reads the whole table.
	realBuildVariable = "STANDIN_REAL_BUILD"
	figurePrefix      = "figure: "

	sessions, serversEach = 5, 6
	measuredPolls         = 20
)

// BenchmarkCost measures the real program beside ps, in a process table of its own. docs/cost.md has
// the figures.
func BenchmarkCost(b *testing.B) {
	for _, processes := range []int{1000, 10_000} {
		b.Run(strconv.Itoa(processes), func(b *testing.B) {
			if isTheCopy(b) {
				newCrowd(b, processes).measure()
				return
			}
			build := b.TempDir()
			if output, err := exec.Command("go", "build", "-o", build, ".").CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, output)
			}
			b.Setenv(realBuildVariable, build)
			output := runCopy(b, nil, "-test.run=^$", "-test.benchtime=1x", fmt.Sprintf("-test.bench=^BenchmarkCost$/^%d$", processes))
			b.ReportMetric(0, "ns/op")
			for line := range bytes.Lines(output) {
				var figure float64
				var unit string
				if _, err := fmt.Sscanf(string(line), figurePrefix+"%g %s", &figure, &unit); err == nil {
					b.ReportMetric(figure, unit)
				}
			}
		})
	}
}

// crowd is a desktop with some sessions among many sleeping processes.
type crowd struct {
	*desktop
	servers []string
}

func newCrowd(b *testing.B, processes int) *crowd {
	b.Setenv("PATH", os.Getenv(realBuildVariable)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	c := &crowd{desktop: newDesktop(b)}
	c.own(trayHost)
	c.write(configFile, "poll = '1s'\n")
	c.write(".claude.json", `{"mcpServers":{"docs":{"command":"npx","args":["@upstash/context7-mcp"]}}}`)
	for i := range sessions {
		session := claude(fmt.Sprint("session", i))
		for j := range serversEach {
			server := npx(fmt.Sprint("server", i, "-", j))
			session.Children, c.servers = append(session.Children, server), append(c.servers, server.Name, server.Name+"-inner")
		}
		c.start(session)
		c.status(session.Name, "idle", true)
	}
	// They end with the namespace.
	crowding := exec.Command("sh", "-c", fmt.Sprintf("for n in $(seq %d); do sleep 600 & done", processes-sessions-len(c.servers)))
	crowding.Env = c.env
	c.must(crowding.Run())
	if groups := len(c.scan().Groups); groups != sessions*serversEach {
		b.Fatalf("the scan has %d groups", groups)
	}
	return c
}

func tell(figure float64, unit string) { fmt.Printf("\n%s%g %s\n", figurePrefix, figure, unit) }

func (c *crowd) cpuOf(command *exec.Cmd) time.Duration {
	c.must(command.Run())
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

func (c *crowd) cpuOfPS() time.Duration {
	return c.cpuOf(exec.Command(needs(c.t, "ps"), "-eo", "pid,ppid,etime,rss,args"))
}

func median(measure func() float64) float64 {
	figures := make([]float64, 9)
	for i := range figures {
		figures[i] = measure()
	}
	slices.Sort(figures)
	return figures[len(figures)/2]
}

func (c *crowd) measure() {
	tell(median(func() float64 { return c.cpuOf(c.command("scan", "--json")).Seconds() / c.cpuOfPS().Seconds() }), "scan/ps")
	// A stand-in wakes once a second, as a real client does. Stopped, it is like a server at rest.
	signal := func(names []string, signal os.Signal) {
		for _, name := range names {
			c.signal(name, signal)
		}
	}
	signal(c.servers, syscall.SIGSTOP)
	c.launch()
	c.measurePolls(c.tray, "tray")
	halt(c.tray)
	watcher := c.background(c.t, "watch", "watch", "--json")
	c.measurePolls(watcher, "watch")
	signal(c.servers, syscall.SIGCONT)
	c.measurePolls(watcher, "busy")
	halt(watcher)
	c.measureExit()
}

// measurePolls goes by the quicker ps of before and after, as a shared machine's speed varies.
func (c *crowd) measurePolls(watcher *exec.Cmd, name string) {
	ps := func() float64 { return median(func() float64 { return c.cpuOfPS().Seconds() }) }
	psBefore := ps()
	time.Sleep(5 * time.Second)
	before := c.cpuSoFar(watcher.Process.Pid)
	time.Sleep(measuredPolls * time.Second)
	poll := (c.cpuSoFar(watcher.Process.Pid) - before).Seconds() / measuredPolls
	tell(poll*1000, name+"-poll-ms")
	tell(poll/min(psBefore, ps()), name+"-poll/ps")
	tell(float64(c.field(fmt.Sprintf("/proc/%d/statm", watcher.Process.Pid), 1)*os.Getpagesize())/1e6, name+"-MB")
}

func (c *crowd) cpuSoFar(pid int) (cpu time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	c.must(err)
	for _, thread := range threads {
		cpu += time.Duration(c.field(thread, 0))
	}
	return cpu
}

func (c *crowd) field(path string, index int) int {
	text, err := os.ReadFile(path)
	c.must(err)
	n, err := strconv.Atoi(strings.Fields(string(text))[index])
	c.must(err)
	return n
}

func (c *crowd) measureExit() {
	c.write(configFile, "poll = '1h'\n")
	c.background(c.t, "slow", "watch", "--json")
	time.Sleep(5 * time.Second)
	died := time.Now()
	c.signal("session0", os.Kill)
	c.until("the orphans are counted", func() bool { return strings.Count(c.read("slow"), `"verdict":"orphaned"`) >= serversEach })
	tell(time.Since(died).Seconds(), "s-to-count")
}
