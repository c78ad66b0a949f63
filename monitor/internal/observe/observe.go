// Package observe gathers the facts for one scan: the table, the traits of the user's own
// processes, and the wiring of the few that an agent can have started.
package observe

import (
	"cmp"
	"os"
	"slices"
	"time"

	"unowned/monitor/internal/client"
	"unowned/monitor/internal/command"
	"unowned/monitor/internal/fact"
	"unowned/monitor/internal/proc"
	"unowned/monitor/internal/reconcile"
)

// Source is a process table.
type Source interface {
	List() ([]proc.Entry, error)
	Describe(fact.ID) (proc.Description, error)
	Owns(fact.ID) fact.Answer
	Hides(pid int) bool
	Namespace(fact.ID) (namespace uint64, innerPID int)
	Inspect([]fact.ID) map[int]*proc.Inspection
	StreamsErr() error
	Forget()
}

// Observer remembers what does not change between scans. It is not safe for concurrent use.
type Observer struct {
	source Source
	// places are the observer's own, for a client whose environment cannot be read.
	places    client.Places
	known     map[int]*member
	order     []*member
	scans     uint64
	catalogue *reconcile.Catalogue
}

// New returns an observer for the user with the given places.
func New(source Source, places client.Places, catalogue *reconcile.Catalogue) *Observer {
	return &Observer{source: source, places: places, catalogue: catalogue}
}

// Forget makes the next scan read everything again.
func (o *Observer) Forget() {
	o.known, o.order = nil, nil
	o.source.Forget()
}

// Breadth says how much of the table an observation holds.
type Breadth bool

// The breadths, which give the same report.
const (
	Whole Breadth = false
	// Involved leaves out the processes that have nothing to do with any agent.
	Involved Breadth = true
)

// Observe looks at the machine. What is tied is inspected like what the lineage holds.
func (o *Observer) Observe(now time.Time, breadth Breadth, lineage fact.Lineage, tied func(fact.ID) bool) (fact.Observation, error) {
	all, err := o.list()
	if err != nil {
		return fact.Observation{}, err
	}
	o.locate(all)
	seen := fact.Observation{Time: now, StreamsUnreadable: o.source.StreamsErr() != nil, StartsFollowClock: o.places.System == "darwin"}
	var seeds []*member
	if self := o.known[os.Getpid()]; self != nil {
		seen.Self, seeds = self.ID, append(seeds, self)
	}
	for id := range lineage {
		if m := o.known[id.PID]; m != nil && m.ID == id {
			m.remembered, seeds = true, append(seeds, m)
		}
	}
	chosen := o.candidates(all, func(m *member) bool { return m.remembered || o.suspect(m) || tied(m.ID) })
	o.inspect(chosen)
	if breadth == Involved {
		all = o.involved(all, append(seeds, chosen...), lineage)
	}
	seen.Processes, seen.Hidden = make([]fact.Process, len(all)), o.hidden(chosen, lineage)
	for i, m := range all {
		m.Mine = o.mine(m)
		seen.Processes[i] = m.Process
	}
	return seen, nil
}

// mine makes sure of what the table says, which is dear enough to be left until it matters.
func (o *Observer) mine(m *member) bool {
	if m.Mine && m.owned == fact.Unreadable {
		m.owned = o.source.Owns(m.ID)
	}
	return m.Mine && m.owned == fact.Yes
}

// hidden returns the parents and the owners of the candidates that exist, but are not in the table.
func (o *Observer) hidden(chosen []*member, lineage fact.Lineage) []int {
	var missing []int
	note := func(pid int) {
		if pid > 0 && o.known[pid] == nil {
			missing = append(missing, pid)
		}
	}
	for _, m := range chosen {
		note(m.Parent)
		note(lineage[m.ID].Owner.PID)
		for _, marker := range m.Markers {
			note(marker.PID)
		}
	}
	slices.Sort(missing)
	return slices.DeleteFunc(slices.Compact(missing), func(pid int) bool { return !o.source.Hides(pid) })
}

// suspect is true of a process that is an agent, or shows some sign of having been started by one.
func (o *Observer) suspect(m *member) bool {
	// These may be in some project's config, which only their folder can show.
	mayBeServer := m.ServerName || m.target.Kind != command.Program && !m.LeadsSession() && m.Program != fact.Shell
	return m.Role != fact.NoRole || len(m.Markers) > 0 || m.Form != fact.NoForm || mayBeServer || o.match(m).client != ""
}

// match is how a command compares with the entries that hold in every project.
type match struct {
	edition reconcile.Edition
	client  fact.Client
	loose   bool
}

func (o *Observer) match(m *member) match {
	if edition := o.catalogue.Edition(); m.match.edition != edition {
		m.match.edition = edition
		m.match.client, m.match.loose = o.catalogue.Configured(m.target, "")
	}
	return m.match
}

func (o *Observer) inspect(chosen []*member) {
	ids := make([]fact.ID, len(chosen))
	for i, p := range chosen {
		ids[i] = p.ID
	}
	inspections := o.source.Inspect(ids)
	var outputs []string
	wirings := make([]fact.Wiring, len(chosen))
	for i, p := range chosen {
		in := inspections[p.PID]
		wirings[i] = in.Wiring
		p.Wiring, p.MemoryBytes, p.CPU = &wirings[i], cmp.Or(in.MemoryBytes, p.MemoryBytes), cmp.Or(in.CPU, p.CPU)
		p.ConfiguredIn, p.ConfiguredLoosely = o.configured(p)
		if p.Stdout.Task = client.TaskSession(in.Output); p.Stdout.Task != "" {
			outputs = append(outputs, in.Output)
		}
		p.Locks = client.Locks(in.Files)
		if slices.ContainsFunc(p.Markers, func(m fact.Marker) bool { return m.Passing && m.Lock != "" }) {
			p.LockLeft = client.LockLeft(o.placesOf(p))
		}
	}
	for _, p := range chosen {
		if p.Role == fact.Session {
			p.Activity = client.Instance{
				Row: p.Row, Client: p.Client, InnerPID: p.InnerPID, Args: p.args, Dir: p.Dir,
				Places: o.placesOf(p), Files: inspections[p.PID].Files, Outputs: outputs,
			}.Activity()
		}
	}
}

// configured looks in the project's files only for a process that may have been cut off.
func (o *Observer) configured(p *member) (name fact.Client, loose bool) {
	found := o.match(p)
	if found.client == "" && (p.Stdin.Broken() && p.Stdout.Broken() || o.source.StreamsErr() != nil && (p.ServerName || p.target.Kind != command.Program)) {
		return o.catalogue.Configured(p.target, p.Dir)
	}
	return found.client, found.loose
}

func (o *Observer) placesOf(p *member) client.Places {
	env := p.env
	if env == nil {
		return o.places
	}
	return client.Places{System: o.places.System, Root: o.places.Root, Cwd: p.Dir, Home: cmp.Or(env.Get("USERPROFILE"), env.Get("HOME"), o.places.Home), Env: env}
}
