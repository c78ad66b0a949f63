package proc

import (
	"errors"

	"unowned/monitor/internal/fact"
)

// mostFollowed bounds the descriptors, or the threads, that Exits takes.
const mostFollowed = 256

// Exits says when any of a changing set of processes ends. It is only a hint: where the system has
// no such event to spare, the poll still finds the end. It is not safe for concurrent use.
type Exits struct {
	ended   func()
	cancels map[fact.ID]func()
}

// NewExits returns Exits that call ended, from any goroutine.
func NewExits(ended func()) *Exits { return &Exits{ended: ended, cancels: map[fact.ID]func(){}} }

// Follow replaces the set. If there are too many, the first ones count.
func (e *Exits) Follow(ids []fact.ID) {
	ids = ids[:min(len(ids), followLimit())]
	wanted := make(map[fact.ID]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	for id, cancel := range e.cancels {
		if !wanted[id] {
			cancel()
			delete(e.cancels, id)
		}
	}
	for _, id := range ids {
		if e.cancels[id] != nil {
			continue
		}
		switch cancel, err := awaitExit(id, e.ended); {
		case err == nil:
			e.cancels[id] = cancel
		case errors.Is(err, ErrGone): // it has ended since the scan
			e.cancels[id] = func() {}
			e.ended()
		}
	}
}

// Close lets go of every process.
func (e *Exits) Close() { e.Follow(nil) }
