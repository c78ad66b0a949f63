package observe

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"unowned/monitor/internal/client"
	"unowned/monitor/internal/command"
	"unowned/monitor/internal/fact"
	"unowned/monitor/internal/proc"
	"unowned/monitor/internal/store"
)

// member is one process of the table. It lasts from scan to scan, until an exec or a retitle.
type member struct {
	fact.Process
	image        uint64
	listedAsMine bool
	// described is set once its command line has been read, and located once its namespace has.
	described, located bool
	owned              fact.Answer
	target             command.Target
	// The environment is kept only for clients and for what may be a server.
	env   proc.Environment
	args  []string
	match match
	key   string
	links
}

// links holds for one scan.
type links struct {
	scan                            uint64
	place                           int
	parent, firstChild, nextSibling *member
	// remembered is set where the ledger knows the process, and taken where it is a candidate.
	remembered, taken          bool
	involved, allBelowInvolved bool
}

var (
	undescribed = &fact.Traits{Label: "unnamed"}
	uninspected = &fact.Wiring{}
)

// name is shared by no other member, past or present.
func (m *member) name() string {
	if m.key == "" {
		m.key = fmt.Sprint(m.ID, m.image)
	}
	return m.key
}

// list brings the members up to date, and returns them in the table's order, until its next call.
func (o *Observer) list() ([]*member, error) {
	entries, err := o.source.List()
	if err != nil {
		return nil, err
	}
	if o.scans++; o.known == nil {
		o.known = make(map[int]*member, len(entries))
	}
	all := slices.Grow(o.order[:0], len(entries))[:len(entries)]
	o.order = all
	clear(all[len(all):cap(all)])
	for i := range entries {
		entry := &entries[i]
		m := all[i] // most stand where they stood in the last scan
		if m == nil || m.scan != o.scans-1 || m.PID != entry.PID {
			m = o.known[entry.PID]
		}
		if m == nil || m.ID != entry.ID || m.image != entry.Image || m.listedAsMine != entry.Mine || entry.Mine && !m.described {
			if m, err = o.describe(entry, m); err != nil {
				o.Forget()
				return nil, fmt.Errorf("cannot read process %d: %w", entry.PID, err)
			}
			o.known[entry.PID] = m
		}
		m.Row, m.Wiring, m.Activity = entry.Row, uninspected, nil
		m.links, all[i] = links{scan: o.scans, place: i}, m
	}
	if len(o.known) > len(all) {
		maps.DeleteFunc(o.known, func(_ int, m *member) bool { return m.scan != o.scans })
	}
	for _, m := range slices.Backward(all) {
		if m.parent = o.known[m.Parent]; m.parent != nil {
			m.nextSibling, m.parent.firstChild = m.parent.firstChild, m
		}
	}
	return all, nil
}

// describe fails only where the fault is the observer's: a terminal or a client that went
// unrecognised would change the verdicts on all below it.
func (o *Observer) describe(entry *proc.Entry, earlier *member) (*member, error) {
	m := &member{Process: fact.Process{Traits: undescribed}, image: entry.Image, listedAsMine: entry.Mine}
	if !entry.Mine {
		return m, nil
	}
	description, err := o.source.Describe(entry.ID)
	dying := errors.Is(err, proc.ErrGone) || err == nil && len(description.Args) == 0 && description.Exe == ""
	switch {
	case store.Exhausted(err):
		return nil, err
	case dying && earlier != nil && earlier.ID == entry.ID:
		return earlier, nil // it loses its command line before its children
	case dying || err != nil:
		return m, nil
	}
	m.Traits, m.target = client.Describe(description)
	// One with no arguments was caught in the middle of an exec.
	m.args, m.described = description.Args, len(description.Args) > 0
	if m.Role != fact.NoRole || len(m.Markers) > 0 || m.target.Kind != command.Program || m.ServerName {
		m.env = description.Env
	}
	return m, nil
}

// locate finds the PID namespaces of clients and of what carries a marker. The rest matter only
// where a marker in another namespace could name them.
func (o *Observer) locate(all []*member) {
	elsewhere := false
	for _, m := range all {
		if m.Role != fact.NoRole || len(m.Markers) > 0 {
			o.locateOne(m)
			elsewhere = elsewhere || m.Namespace != 0
		}
	}
	if elsewhere {
		for _, m := range all {
			o.locateOne(m)
		}
	}
}

func (o *Observer) locateOne(m *member) {
	if m.located || m.Traits == undescribed {
		return
	}
	traits := *m.Traits // an earlier observation may hold the old ones
	traits.Namespace, traits.InnerPID = o.source.Namespace(m.ID)
	m.Traits, m.located = &traits, traits.Namespace == 0 || traits.InnerPID != 0
}
