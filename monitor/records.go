package monitor

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"unowned/monitor/internal/fact"
	"unowned/monitor/internal/ledger"
	"unowned/monitor/report"
)

// records writes the watcher's files, each only when there is something new for it.
type records struct {
	ledger  ledger.Ledger
	lineage fact.Lineage

	peak                 report.Sample
	sampledAt, trimmedAt time.Time
	historyErr           error
}

func (r *records) saveLineage(lineage fact.Lineage) error {
	if maps.Equal(lineage, r.lineage) {
		return nil
	}
	err := r.ledger.SaveLineage(lineage)
	if err == nil {
		r.lineage = lineage
	}
	return err
}

// sample returns the error of the last write until the next, so that a problem does not flicker.
func (r *records) sample(scan report.Report) error {
	if r.peak = r.peak.With(scan); scan.Time.Sub(r.sampledAt).Abs() < report.SampleInterval {
		return r.historyErr
	}
	var damage error
	if r.historyErr != nil || scan.Time.Sub(r.trimmedAt).Abs() >= 24*time.Hour {
		if err := r.ledger.TrimHistory(scan.Time); err != nil {
			damage = ledger.SetAside(err)
			_ = r.ledger.TrimHistory(scan.Time) // if this fails too, so does what follows
		}
		r.trimmedAt = scan.Time
	}
	r.historyErr = errors.Join(damage, r.ledger.AddSample(r.peak))
	r.peak, r.sampledAt = report.Sample{}, scan.Time
	return r.historyErr
}

// recall adds what the watcher has stored to what this process has seen. The caller holds the mutex.
func (m *Monitor) recall() []error {
	stored, lineageErr := m.ledger.Lineage()
	maps.Copy(stored, m.lineage)
	m.lineage = stored
	var sleepErr error
	m.sleepMarks, sleepErr = m.ledger.SleepMarks()
	return slices.DeleteFunc([]error{lineageErr, sleepErr}, func(err error) bool { return err == nil })
}

// Said returns what SaveSaid last stored, or nothing. A file that cannot be read is set aside.
func (w *Watcher) Said() (json.RawMessage, error) {
	said, err := w.monitor.ledger.Said()
	if err != nil {
		return nil, ledger.SetAside(err)
	}
	return said, nil
}

// SaveSaid stores what the user has been told, so that a restart does not repeat it.
func (w *Watcher) SaveSaid(said json.RawMessage) error { return w.monitor.ledger.SaveSaid(said) }
