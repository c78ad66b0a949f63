// Package observe gathers the facts for one scan: the table, the traits of the user's own
// processes, and the wiring of the few that an agent can have started.
package observe

import (
	"cmp"
	"errors"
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
	Inspect([]fact.ID) map[int]*proc.Inspection
	StreamsErr() error
}

// Observer remembers what does not change between scans. It is not safe for concurrent use.
type Observer struct {
	source Source
	// places are the observer's own, for a client whose environment cannot be read.
	places    client.Places
	known     map[fact.ID]*described
	catalogue *reconcile.Catalogue
}

// described is what a process's command line and environment came to.
type described struct {
	image  uint64
	traits *fact.Traits
	target command.Target
	// The environment is kept only for clients and for what may be a server.
	env  proc.Environment
	args []string
}

// New returns an observer for the user with the given places.
func New(source Source, places client.Places, catalogue *reconcile.Catalogue) *Observer {
	return &Observer{source: source, places: places, catalogue: catalogue}
}

// Forget makes the next scan read everything again.
func (o *Observer) Forget() { o.known = nil }

// Observe looks at the machine. remembered says whether the ledger knows a process.
func (o *Observer) Observe(now time.Time, remembered func(fact.ID) bool) (fact.Observation, error) {
	entries, err := o.source.List()
	if err != nil {
		return fact.Observation{}, err
	}
	seen := fact.Observation{
		Time: now, Processes: make([]fact.Process, len(entries)),
		StreamsUnreadable: o.source.StreamsErr() != nil, StartsFollowClock: o.places.System == "darwin",
	}
	known := make(map[fact.ID]*described, len(entries))
	for i, entry := range entries {
		d := o.describe(entry)
		known[entry.ID] = d
		seen.Processes[i] = fact.Process{Row: entry.Row, Traits: d.traits, Wiring: uninspected}
		if entry.PID == os.Getpid() {
			seen.Self = entry.ID
		}
	}
	o.known = known
	o.inspect(seen.Processes, remembered)
	return seen, nil
}

var (
	undescribed = &described{traits: &fact.Traits{Label: "unnamed"}}
	uninspected = &fact.Wiring{}
)

func (o *Observer) describe(entry proc.Entry) *described {
	if !entry.Mine {
		return undescribed
	}
	known := cmp.Or(o.known[entry.ID], undescribed)
	if known != undescribed && known.image == entry.Image {
		return known
	}
	description, err := o.source.Describe(entry.ID)
	switch {
	case errors.Is(err, proc.ErrGone), err == nil && len(description.Args) == 0 && description.Exe == "":
		return known // a dying process loses its command line before its children
	case err != nil:
		return undescribed
	}
	d := &described{image: entry.Image}
	d.traits, d.target = client.Describe(description)
	if len(description.Args) == 0 {
		d.image++ // caught in the middle of an exec: read it again next time
	}
	if d.args = description.Args; d.traits.Role != fact.NoRole || len(d.traits.Markers) > 0 || d.target.Kind != command.Program || d.traits.ServerName {
		d.env = description.Env
	}
	return d
}

func (o *Observer) inspect(processes []fact.Process, remembered func(fact.ID) bool) {
	chosen := candidates(processes, func(p *fact.Process) bool {
		target := o.known[p.ID].target
		// These may be in some project's config, which only their folder can show.
		mayBeServer := p.ServerName || target.Kind != command.Program && !p.LeadsSession() && p.Program != fact.Shell
		if p.Role != fact.NoRole || len(p.Markers) > 0 || p.Form != fact.NoForm || remembered(p.ID) || mayBeServer {
			return true
		}
		name, _ := o.catalogue.Configured(target, "")
		return name != ""
	})
	ids := make([]fact.ID, len(chosen))
	for i, p := range chosen {
		ids[i] = p.ID
	}
	inspections := o.source.Inspect(ids)
	var outputs []string
	for _, p := range chosen {
		in := inspections[p.PID]
		p.Wiring, p.MemoryBytes, p.CPU = &in.Wiring, cmp.Or(in.MemoryBytes, p.MemoryBytes), cmp.Or(in.CPU, p.CPU)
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
				Row: p.Row, Client: p.Client, InnerPID: p.InnerPID, Args: o.known[p.ID].args, Dir: p.Dir,
				Places: o.placesOf(p), Files: inspections[p.PID].Files, Outputs: outputs,
			}.Activity()
		}
	}
}

// configured looks in the project's files only for a process that may have been cut off.
func (o *Observer) configured(p *fact.Process) (name fact.Client, loose bool) {
	target := o.known[p.ID].target
	name, loose = o.catalogue.Configured(target, "")
	if name == "" && (p.Stdin.Broken() && p.Stdout.Broken() || o.source.StreamsErr() != nil && (p.ServerName || target.Kind != command.Program)) {
		return o.catalogue.Configured(target, p.Dir)
	}
	return name, loose
}

func (o *Observer) placesOf(p *fact.Process) client.Places {
	env := o.known[p.ID].env
	if env == nil {
		return o.places
	}
	return client.Places{System: o.places.System, Root: o.places.Root, Cwd: p.Dir, Home: cmp.Or(env.Get("USERPROFILE"), env.Get("HOME"), o.places.Home), Env: env}
}
