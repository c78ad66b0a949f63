// Package installer sets Unowned up in other programs' settings, and takes it out again.
package installer

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"unowned/monitor/tree"
)

const (
	maxSettings  = 16 << 20
	backupSuffix = ".unowned-backup"
)

// Edit is a change to one file, which can be shown before it is made.
type Edit struct {
	Path string
	// Changes describes it, with none of the file's other content. If it is empty there is nothing to do.
	Changes []string
	// before is nil for a file that does not exist.
	before, after []byte
	// own is set for a file that install created and nobody has added to. It needs no backup, and
	// goes with the last hook.
	own bool
}

func (e Edit) removesFile() bool { return e.own && string(e.after) == emptyDocument }

func (e Edit) leavesBackup() bool { return len(e.Changes) > 0 && e.before != nil && !e.own }

// Apply makes the edit, and returns the path of the backup, or "" if it needs none. It refuses a
// file that has changed since the edit was worked out.
func (e Edit) Apply() (backup string, err error) {
	now, err := read(e.Path)
	if err == nil && !bytes.Equal(now, e.before) {
		err = errors.New("it has changed in the meantime, so it is left as it is")
	}
	if err != nil {
		return "", fileError(e.Path, err)
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(e.Path); err == nil {
		if mode = info.Mode().Perm(); mode&0o200 == 0 {
			return "", fileError(e.Path, errors.New("it is read-only"))
		}
	}
	if e.removesFile() {
		return "", removeSettings(e.Path)
	}
	if e.leavesBackup() {
		backup = e.Path + backupSuffix
		if err := tree.Replace(backup, now, 0o600); err != nil { // settings can hold keys
			return "", fileError(backup, err)
		}
	}
	if err := tree.Replace(tree.FollowLinks(e.Path), e.after, mode); err != nil {
		return "", fileError(e.Path, err)
	}
	return backup, nil
}

// removeSettings also takes Claude Code's default folder, if that leaves it empty.
func removeSettings(path string) error {
	if err := os.Remove(path); err != nil {
		return fileError(path, err)
	}
	folder := filepath.Dir(path)
	if info, err := os.Lstat(folder); err == nil && info.Mode().Type() == fs.ModeDir && info.Name() == claudeFolder {
		_ = os.Remove(folder) // it fails for one that holds anything
	}
	return nil
}

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// read returns nil for a file that does not exist.
func read(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxSettings:
		return nil, fmt.Errorf("larger than %d MB", maxSettings>>20)
	}
	return os.ReadFile(path)
}
