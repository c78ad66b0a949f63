package ledger

import (
	"path/filepath"

	"unowned/monitor/internal/fact"
	"unowned/monitor/internal/store"
)

type held struct {
	fact.ID
	Doomed bool `json:"doomed,omitempty"`
}

func (l Ledger) journalPath() string { return filepath.Join(l.Dir, "frozen.json") }

// HasJournal reports whether a reap is under way, or was cut short.
func (l Ledger) HasJournal() bool { return store.StampOf(l.journalPath()).Exists() }

// Frozen returns the processes that a reap may have left frozen: those to resume, and those that
// it had begun to kill, in its order.
func (l Ledger) Frozen() (frozen, doomed []fact.ID, err error) {
	entries, err := load[[]held](l.journalPath(), l.Boot)
	for _, entry := range entries {
		if entry.Doomed {
			doomed = append(doomed, entry.ID)
		} else {
			frozen = append(frozen, entry.ID)
		}
	}
	return frozen, doomed, err
}

// SaveFrozen is for the holder of the Actions lock. With no processes it removes the journal.
func (l Ledger) SaveFrozen(frozen, doomed []fact.ID) error {
	var entries []held
	listed := map[fact.ID]bool{}
	for _, id := range doomed {
		entries, listed[id] = append(entries, held{id, true}), true
	}
	for _, id := range frozen {
		if !listed[id] {
			entries = append(entries, held{ID: id})
		}
	}
	if len(entries) == 0 {
		return remove(l.journalPath())
	}
	err := save(l.journalPath(), l.Boot, entries)
	if err != nil && len(doomed) > 0 {
		// The last journal would have the doomed resumed. Without one they stay frozen until the next reap.
		_ = remove(l.journalPath())
	}
	return err
}
