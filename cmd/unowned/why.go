package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"unowned/monitor/report"
)

func (a *app) whyCommand() *cobra.Command {
	return a.reporting(&cobra.Command{
		Use:   "why PID|ID",
		Short: "Say who owns a process, and how that is known",
		Long:  "Say who owns a process, and how that is known. An id from `scan` does as well.",
		Args:  takes(1, 1),
		RunE:  func(_ *cobra.Command, args []string) error { return a.why(args[0]) },
	})
}

func (a *app) why(name string) error {
	m, r, err := a.openAndScan()
	if err != nil {
		return err
	}
	pid, ok := pidNamed(r, name)
	if !ok {
		return usageError{fmt.Errorf("%q is neither a PID nor an id that `unowned scan` shows", name)}
	}
	explanation, err := m.Explain(pid)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(explanation)
	}
	a.out.explanation(explanation, r.Time)
	return nil
}

func pidNamed(r report.Report, name string) (int, bool) {
	for _, s := range r.Sessions {
		if s.ID == name {
			return s.PID, true
		}
	}
	for _, g := range r.Groups {
		if g.ID == name {
			return g.PIDs[0], true
		}
	}
	pid, err := strconv.Atoi(name)
	return pid, err == nil && pid > 0
}

func pidList(g report.Group) string { return strings.Trim(fmt.Sprint(g.PIDs), "[]") }

func (s *screen) field(name, text string) {
	if text != "" {
		s.wrap(plain, fmt.Sprintf("  %-9s", name), text)
	}
}

func (s *screen) explanation(e report.Explanation, now time.Time) {
	s.line(s.paint(bold, fmt.Sprintf("%s (PID %d)", e.Label, e.PID)))
	s.field("Command", strings.Join(e.Command, " "))
	if session := e.Session; session != nil {
		s.field("Session", fmt.Sprintf("%s, %s, %s old, %s", session.ID, session.State, report.Age(now.Sub(session.Started)), report.Size(session.MemoryBytes)))
		s.field("Folder", s.path(session.Cwd))
		s.field("Details", session.Details(now))
		s.field("Resume", session.Resume)
	}
	if g := e.Group; g != nil {
		s.field("Group", fmt.Sprintf("%s, %s %s, %s old, %s", g.ID, g.Kind, g.Title(), report.Age(now.Sub(g.Started)), report.Size(g.MemoryBytes)))
		s.field("PIDs", pidList(*g))
		if e.Session == nil {
			s.field("Folder", s.path(g.Cwd))
		}
		s.field("Verdict", string(g.Verdict))
	}
	fields(s, "Because", e.Reasons)
	if e.Group != nil && e.Group.Config != nil {
		s.config(*e.Group.Config)
	}
	if g := e.Group; g != nil && needsLook(*g) {
		s.advice("unowned stop "+g.ID, "ends it")
		s.advice("unowned keep "+g.ID, "keeps it for good")
	}
}

func (s *screen) config(c report.Config) {
	s.field("Config", string(c.State))
	if c.StartedBy != nil {
		fields(s, "Entry", append([]report.Place{*c.StartedBy}, c.TiedWith...))
	}
	fields(s, "Off by", c.OffIn)
	fields(s, "Also in", c.Mentions)
	fields(s, "Note", c.Notes)
	s.field("Turn off", c.Fix)
}

// fields gives each item a line, and the first the name.
func fields[T any](s *screen, name string, items []T) {
	for _, item := range items {
		s.field(name, fmt.Sprint(item))
		name = ""
	}
}
