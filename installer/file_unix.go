//go:build !windows

package installer

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"unowned/monitor/tree"
)

// file is one that Unowned puts among other programs' files, at a name below a base folder.
type file struct{ base, name string }

func (f file) path() string { return filepath.Join(f.base, f.name) }

// signature is a line that Unowned's own file of this kind has. A LaunchAgent needs none, as its
// name is in Unowned's domain.
func (f file) signature() string {
	return map[string]string{".desktop": entrySignature, ".service": unitSignature}[filepath.Ext(f.name)]
}

// taken is an error if somebody else's file has this name.
func (f file) taken() error {
	if f.signature() == "" || !exists(f.path()) {
		return nil
	}
	if text, err := read(f.path()); err == nil && bytes.Contains(text, []byte(f.signature())) {
		return nil
	}
	return fmt.Errorf("%s was not written by Unowned, so it is left as it is: move it away first", f.path())
}

func (f file) write(data []byte) error {
	if err := f.taken(); err != nil {
		return err
	}
	return tree.Replace(f.path(), data, 0o644)
}

// remove also removes the folders below the base that it leaves empty.
func (f file) remove() error {
	if err := f.taken(); err != nil {
		return err
	}
	return f.unlink()
}

func (f file) unlink() error {
	if err := os.Remove(f.path()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Unlike os.Remove, Rmdir leaves a link to a folder alone.
	for name := filepath.Dir(f.name); name != "."; name = filepath.Dir(name) {
		if syscall.Rmdir(filepath.Join(f.base, name)) != nil {
			break
		}
	}
	return nil
}

func (f file) planWrite(purpose string, data []byte) Plan {
	if now, err := read(f.path()); err == nil && bytes.Equal(now, data) {
		return nil
	}
	return Plan{{Text: "write " + f.path() + " (" + purpose + ")", do: func() error { return f.write(data) }}}
}

func (f file) planLink(purpose, target string) Plan {
	if sameFile(f.path(), target) {
		return nil
	}
	return Plan{{Text: "link " + f.path() + " (" + purpose + ")", do: func() error {
		if err := os.MkdirAll(filepath.Dir(f.path()), 0o700); err != nil {
			return err
		}
		return renameio.Symlink(target, f.path())
	}}}
}

func (f file) planRemove() Plan {
	if !exists(f.path()) || f.taken() != nil {
		return nil
	}
	return Plan{{Text: "remove " + f.path(), do: f.remove}}
}

// planUnlink is for what planLink makes, which may lead nowhere by now.
func (f file) planUnlink() Plan {
	if _, err := os.Readlink(f.path()); err != nil {
		return nil
	}
	return Plan{{Text: "remove " + f.path(), do: f.unlink}}
}
