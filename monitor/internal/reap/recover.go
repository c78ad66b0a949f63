package reap

import (
	"errors"
	"fmt"
	"slices"

	"unowned/monitor/internal/fact"
	"unowned/monitor/internal/proc"
)

// Recover clears up after a reap that was cut short, given what it last journalled. It resumes all
// but the doomed, kills those of them that are still frozen, and returns them. One that runs again
// has been resumed by somebody who wants it.
func (r Reaper) Recover(frozen, doomed []fact.ID) (killed []fact.ID, err error) {
	var failures []error
	// These go first: to kill a shell above a stopped process can make the kernel hang up its whole job.
	for _, id := range frozen {
		if !slices.Contains(doomed, id) {
			failures = append(failures, r.reach(id, "resume", func(handle Handle) error { return handle.Send(proc.Thaw) }))
		}
	}
	for _, id := range doomed {
		failures = append(failures, r.reach(id, "end", func(handle Handle) error {
			if handle.State() != proc.Frozen {
				return nil
			}
			err := handle.Send(proc.Kill)
			if err == nil {
				killed = append(killed, id)
			}
			return err
		}))
	}
	return killed, errors.Join(failures...)
}

func (r Reaper) reach(id fact.ID, verb string, do func(Handle) error) error {
	handle, err := r.Open(id)
	if err == nil {
		err = do(handle)
		handle.Close()
	}
	if err != nil && !errors.Is(err, proc.ErrGone) {
		return fmt.Errorf("cannot %s process %d: %w", verb, id.PID, err)
	}
	return nil
}
