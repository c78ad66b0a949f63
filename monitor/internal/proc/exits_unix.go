//go:build !windows

package proc

import "golang.org/x/sys/unix"

// followLimit leaves most descriptors to the scans.
func followLimit() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // unknown, it has none to spare
	return int(min(limit.Cur/8, mostFollowed))
}
