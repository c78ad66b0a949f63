// Package formattest checks that today's code reads a stored format without losing any of it.
package formattest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Folder returns a temporary copy of the files of format 1, which are never edited. It is for the
// tests of a package directly below monitor/internal.
func Folder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "testdata", "format1"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

// WantWhole removes a file of JSON lines, and has rewrite store again what was read from it. The new
// file must hold every value of the old. It may hold more.
func WantWhole(t *testing.T, path string, rewrite func() error) {
	t.Helper()
	old := values(t, path)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if err := rewrite(); err != nil {
		t.Fatal(err)
	}
	rewritten := values(t, path)
	for place, value := range old {
		if rewritten[place] != value {
			t.Errorf("%s: %s was %v, and is %v", filepath.Base(path), place, value, rewritten[place])
		}
	}
}

// values returns each number, text and flag in a file, by its place.
func values(t *testing.T, path string) map[string]any {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]any{}
	for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
		var value any
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatal(err)
		}
		flatten(found, fmt.Sprint("line ", i+1), value)
	}
	return found
}

func flatten(into map[string]any, place string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			flatten(into, place+"."+key, inner)
		}
	case []any:
		for i, inner := range value {
			flatten(into, fmt.Sprintf("%s[%d]", place, i), inner)
		}
	default:
		into[place] = value
	}
}
