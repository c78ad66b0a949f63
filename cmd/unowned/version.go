package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"unowned/monitor/report"
)

// stamped is set by a release build, with -ldflags "-X main.stamped=1.2.3".
var stamped string

func version() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

type buildInfo struct {
	Schema  int    `json:"schema"`
	Version string `json:"version"`
	System  string `json:"system"`
}

func (a *app) versionCommand() *cobra.Command {
	return a.reporting(&cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  takesNothing,
		RunE: func(*cobra.Command, []string) error {
			info := buildInfo{report.Schema, version(), runtime.GOOS + "/" + runtime.GOARCH}
			if a.json {
				return printJSON(info)
			}
			a.out.line("unowned ", info.Version, " ", info.System)
			return nil
		},
	})
}
