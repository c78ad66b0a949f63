package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const maxLinks = 40

// FollowLinks returns the file that a path leads to, even if that does not exist yet.
func FollowLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return path
}

// Replace writes a file in one step, so that a crash leaves the old content or the new. A link in
// its place is replaced, not followed.
func Replace(path string, data []byte, mode fs.FileMode) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	prefix := "." + filepath.Base(path) + ".unowned-"
	sweep(folder, prefix)
	temporary, err := os.CreateTemp(folder, prefix+"*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_ = temporary.Chmod(mode) // a file system without modes has none to keep
	if _, err = temporary.Write(data); err == nil {
		err = temporary.Sync()
	}
	if closeErr := temporary.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return err
	}
	return rename(temporary.Name(), path)
}

// sweep removes what killed writers of one file have left. It spares a young file, whose writer may
// be at work.
func sweep(folder, prefix string) {
	entries, _ := os.ReadDir(folder) // the write says why
	for _, entry := range entries {
		number, named := strings.CutPrefix(entry.Name(), prefix)
		if _, err := strconv.ParseUint(number, 10, 32); err != nil || !named || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()).Abs() > time.Minute {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // the next write tries again
		}
	}
}

// rename waits a little on Windows, where a file cannot be replaced while somebody reads it.
func rename(from, to string) error {
	err := os.Rename(from, to)
	for tries := 0; err != nil && runtime.GOOS == "windows" && tries < 20; tries++ {
		time.Sleep(10 * time.Millisecond)
		err = os.Rename(from, to)
	}
	return err
}
