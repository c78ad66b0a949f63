//go:build !windows

package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestRemovalByNameFollowsNoLink(t *testing.T) {
	doomed, outside := filepath.Join(t.TempDir(), "doomed"), t.TempDir()
	inner, bystander := filepath.Join(doomed, "inner"), filepath.Join(outside, "file")
	err := errors.Join(os.MkdirAll(inner, 0o700), os.WriteFile(filepath.Join(inner, "file"), nil, 0o600),
		os.WriteFile(bystander, nil, 0o600), os.Symlink(outside, filepath.Join(inner, "link")), removeByName(doomed))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Lstat(doomed); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is still there: %v", err)
	}
	if _, err := os.Stat(bystander); err != nil {
		t.Error(err)
	}
}

func TestFollowLinksGoesUpFromWhereALinkLeads(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	at := func(name string) string { return filepath.Join(dir, name) }
	err = errors.Join(err, os.MkdirAll(at("dotfiles/inner"), 0o700), os.WriteFile(at("dotfiles/real"), nil, 0o600),
		os.Symlink("dotfiles/inner", at("folder")), os.Symlink("folder/../real", at("link")))
	if got := FollowLinks(at("link")); err != nil || got != at("dotfiles/real") {
		t.Errorf("got %s and %v", got, err)
	}
}
