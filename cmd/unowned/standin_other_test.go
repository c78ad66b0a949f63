//go:build !linux

package main

import "syscall"

// Only Linux has the namespaces in which a test can play several users.

func asUser(attributes *syscall.SysProcAttr, _ int) *syscall.SysProcAttr { return attributes }

func disguise(spec) error { return nil }
