package main

const (
	// throwaway begins the name of a profile that was made for one run, and preferences is in each profile.
	throwaway   = "tmp/puppeteer_dev_profile-"
	preferences = "/Default/Preferences"

	shortGrace = "[reap]\ngrace = '20ms'\n"
	idleAtOnce = "[idle]\nworktree = '0s'\nprofile = '0s'\n"
)

func (w *world) lacks(name string) bool { return !w.exists(name) }

func (w *world) profile(dir string) string {
	w.write(dir+preferences, "{}")
	return dir
}

func deafServer(name string) spec {
	s := server(name)
	s.IgnoreTerm = true
	return s
}
