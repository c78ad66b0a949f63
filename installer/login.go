package installer

// Login starts the tray when its user logs in. It needs no elevated rights.
type Login struct {
	// Home and ConfigHome are the user's folders.
	Home, ConfigHome string
}

// Set turns it on or off. To do either twice is harmless.
func (l Login) Set(on bool) error {
	if !on {
		return l.remove()
	}
	exe, err := lastingProgram()
	if err != nil {
		return err
	}
	return l.add(exe)
}
