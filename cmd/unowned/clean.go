package main

import (
	"context"

	"github.com/spf13/cobra"

	"unowned/monitor/report"
)

func (a *app) cleanCommand() *cobra.Command {
	var c consent
	return c.addFlags(a.reporting(&cobra.Command{
		Use:   "clean [ROOT...]",
		Short: "Free the disk of merged worktrees, build output and throw-away profiles",
		Long: `Remove the worktrees and profiles that are "removable", and delete the build output
and caches of those that are "holds-work". Branches stay. Each is judged again
just before it goes.

A ROOT adds to the places that are searched; it does not confine the clean.`,
		RunE: func(command *cobra.Command, roots []string) error { return a.clean(command.Context(), roots, c) },
	}))
}

func (a *app) clean(ctx context.Context, roots []string, c consent) error {
	// Without its rules a survey offers nothing, which must not pass for a clean disk.
	if _, err := a.options.Settings.KeepRules(); err != nil {
		return err
	}
	if _, err := a.options.Settings.Load(); err != nil {
		return err
	}
	m, d, err := a.openAndSurvey(ctx, roots)
	if err != nil {
		return err
	}
	plan := d.CleanAll()
	outcome := report.NewOutcome(d.Time, report.Report{}.Plan(report.Action{Verb: report.Cleanup}))
	outcome.DryRun, outcome.Deleted = c.dryRun, plan.Deletions
	a.planScreen(c).diskPlan(plan)
	if plan.Count() > 0 && !c.dryRun {
		if err := c.ask(plan.Question()); err != nil {
			return err
		}
		// An interrupt stops the clean, which still says and logs what it has done.
		ctx, release := untilSignalled(ctx)
		defer release()
		progress, erase := progressLine("Cleaning")
		outcome, err = m.Clean(ctx, plan.Action, progress)
		erase()
		if err != nil {
			return err
		}
		if !a.json {
			a.out.outcome(outcome)
		}
	}
	return a.conclude(outcome, d.Problems)
}

func (s *screen) diskPlan(p report.DiskPlan) {
	if p.Count() == 0 {
		s.line("Nothing to clean.")
		return
	}
	s.wrap(bold, "", "Plan: delete "+p.Subject()+" ("+report.Size(p.Bytes())+")")
	for _, line := range p.Lines(p.Count()) {
		s.line("  ", s.path(line))
	}
}
