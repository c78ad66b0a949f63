package installer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"unowned/monitor/tree"
)

// ownFolder is the name of each folder in which Unowned keeps its files.
const ownFolder = "unowned"

// mailbox is the one folder that Unowned makes inside its own.
const mailbox = "offers"

const ownNames = `((config|keep)\.toml|(lineage|frozen|sleep|said|disk|removals|cleaning)\.json|(actions|history)\.jsonl|` +
	`(watcher|actions|cleaning|settings)\.lock|report\.html)`

// ownFile also matches a file that was set aside, and what a write that was cut short leaves.
var ownFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(` + ownNames + `(\.unreadable(\.\d+)?)?|\.` + ownNames + `\.(unowned-)?\d+)$`)
})

// Purge plans to delete Unowned's files from its folders, which may be one and the same, and each
// folder that this leaves empty. It follows no link: only the link goes.
func Purge(folders ...string) (Plan, error) {
	var plan Plan
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		if !filepath.IsAbs(folder) || filepath.Base(folder) != ownFolder {
			return nil, fmt.Errorf("%s is not a folder of Unowned's own", folder)
		}
		switch info, err := os.Lstat(folder); {
		case err != nil:
		case info.Mode().Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a junction is irregular
			plan = append(plan, Step{Text: "remove the link " + folder + ", and not what it leads to", do: func() error { return os.Remove(folder) }})
		case info.IsDir():
			// With XDG_CONFIG_HOME set to a folder of projects, a clone can be at this very path.
			if exists(filepath.Join(folder, "go.mod")) {
				return nil, fmt.Errorf("%s holds source code, so it is not deleted", folder)
			}
			own, others, err := sortOut(folder)
			if err != nil {
				return nil, err
			}
			step := Step{Text: "delete " + folder + " and all in it", do: func() error { return removeOwn(folder) }}
			if len(others) > 0 {
				step.Text, step.Details = "delete Unowned's files in "+folder+", and leave:", others
			}
			if len(own) > 0 || len(others) == 0 {
				plan = append(plan, step)
			}
		}
	}
	return plan, nil
}

func sortOut(folder string) (own, others []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && name == mailbox || !entry.IsDir() && ownFile().MatchString(name) {
			own = append(own, name)
		} else {
			others = append(others, name)
		}
	}
	return own, others, err
}

// removeOwn looks again, as files can come while the plan waits for consent.
func removeOwn(folder string) error {
	own, others, err := sortOut(folder)
	for _, name := range own {
		err = errors.Join(err, tree.Remove(filepath.Join(folder, name)))
	}
	if err != nil || len(others) > 0 {
		return err
	}
	return os.Remove(folder)
}

// PurgeBackup plans to delete the backup that this edit will leave, or that an earlier one has.
func (e Edit) PurgeBackup() Plan {
	backup := e.Path + backupSuffix
	if e.Path == "" || !e.leavesBackup() && !exists(backup) {
		return nil
	}
	return Plan{{Text: "delete " + backup, do: func() error { return os.Remove(backup) }}}
}

// exists is true of a link that leads nowhere too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
