package tray

import "unowned/monitor/report"

// Diagnose says whether the icon would be shown.
func Diagnose() report.Finding {
	f := report.Finding{Name: "tray", Health: report.Works, Message: "There is a place for the icon."}
	if err := Available(); err != nil {
		f.Health, f.Message = report.Limited, "The icon cannot be shown: "+err.Error()+"."
		f.Fix = "Start Unowned on a desktop (on a Mac, from Unowned.app), or run `unowned watch`, which needs none."
	} else if advice := missingHost(); advice != "" {
		f.Health, f.Message, f.Fix = report.Limited, "No panel shows tray icons here.", advice
	}
	return f
}
