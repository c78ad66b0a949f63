package tree

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestReplaceSweepsOnlyItsOwnOldLeftovers(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-time.Hour)
	stays := map[string]bool{".a.json.unowned-123": false, ".a.json.unowned-copy": true, ".bashrc.unowned-20300101": true}
	for name := range stays {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, old, old)); err != nil {
			t.Fatal(err)
		}
	}
	const young = ".a.json.unowned-456"
	stays[young], stays["a.json"] = true, true
	if err := errors.Join(os.WriteFile(filepath.Join(dir, young), nil, 0o600), Replace(filepath.Join(dir, "a.json"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
