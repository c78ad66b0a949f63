package command

import (
	"regexp"
	"strings"
	"sync"
)

// Hidden stands for an argument that may be a secret.
const Hidden = "•••"

const maxMaskedArgs = 24

var (
	longFlag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^--[a-z]{1,32}[0-9]?(-[a-z]{1,32}[0-9]?){0,5}$`)
	})
	shortFlag   = regexp.MustCompile(`^-[A-Za-z]$`)
	smallNumber = regexp.MustCompile(`^[0-9]{1,5}$`)
	secretFlag  = regexp.MustCompile(`key|token|secret|pass|pwd|pin|auth|cred|code|otp|^-p$`)
)

// Mask returns a command line with only what is known to be harmless: the program, the names of
// flags, small numbers and the paths for which exists is true. Keywords cannot find a secret that
// stands alone or in a URL, so everything else is hidden.
func Mask(args []string, exists func(path string) bool) []string {
	if len(args) == 0 {
		return nil
	}
	harmless := func(value, flag string) bool {
		if isAbsolute(value) && exists(value) {
			return true
		}
		return smallNumber.MatchString(value) && !secretFlag.MatchString(flag)
	}
	masked := []string{safeName(programName(args[0]))}
	for i, arg := range args[1:] {
		if i == maxMaskedArgs {
			return append(masked, "…")
		}
		before := args[i]
		flag, value, joined := strings.Cut(arg, "=")
		isValue := strings.HasPrefix(before, "--") && !strings.Contains(before, "=") && secretFlag.MatchString(before)
		switch {
		case isValue:
			arg = Hidden
		case !longFlag().MatchString(flag) && !shortFlag.MatchString(flag) && arg != "--":
			if !harmless(arg, before) {
				arg = Hidden
			}
		case joined && !harmless(value, flag):
			arg = flag + "=" + Hidden
		}
		masked = append(masked, arg)
	}
	return masked
}
