package main

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// asUser leaves the attributes as they are for user 0, and for the present one.
func asUser(attributes *syscall.SysProcAttr, user int) *syscall.SysProcAttr {
	if user != 0 && user != os.Geteuid() {
		attributes.Credential = &syscall.Credential{Uid: uint32(user), Gid: uint32(user)}
	}
	return attributes
}

func disguise(s spec) error {
	switch {
	case s.RealUser != 0:
		return syscall.Setresuid(s.RealUser, -1, -1)
	case s.Undumpable:
		return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	}
	return nil
}
