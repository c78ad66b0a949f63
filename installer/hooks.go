package installer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tailscale/hujson"
)

// The hooks run `unowned HookVerb AtStart` and `unowned HookVerb AtEnd`.
const (
	HookVerb = "claude-code-hook"
	AtStart  = "start"
	AtEnd    = "end"
)

// hookTimeoutSeconds is for a machine in trouble: a hook returns within half a second.
const hookTimeoutSeconds = 5

var events = []struct{ name, stage string }{{"SessionStart", AtStart}, {"SessionEnd", AtEnd}}

// ours matches a command that hookCommand wrote, for any program.
var ours = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^('([^']|'\\'')*'|` + wordPattern + `) ` + HookVerb + ` \w+ \|\| true$`)
})

const wordPattern = `[\w@%+:,./-]+`

var plainWord = regexp.MustCompile(`^` + wordPattern + `$`)

// hookCommand succeeds even once the program has been deleted. On Windows too a POSIX shell runs it.
func hookCommand(program, stage string) string {
	if program = filepath.ToSlash(program); !plainWord.MatchString(program) {
		program = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
	return program + " " + HookVerb + " " + stage + " || true"
}

const claudeFolder = ".claude"

// ClaudeSettings is the path of Claude Code's user settings.
func ClaudeSettings(home string) string {
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, claudeFolder)), "settings.json")
}

// AddHooks works out the edit that makes Claude Code run a program's hooks, in place of those of
// any other copy of it.
func AddHooks(settings, program string) (Edit, error) {
	return plan(settings, func(d *document) ([]string, error) { return addHooks(d, program) })
}

// RemoveHooks works out the edit that takes the hooks out.
func RemoveHooks(settings string) (Edit, error) {
	return plan(settings, func(d *document) ([]string, error) { return removeAllHooks(d), nil })
}

func removeAllHooks(d *document) (changes []string) {
	for _, event := range events {
		changes = append(changes, removeHooks(d, event.name, "")...)
	}
	return changes
}

// createdByInstall goes by the backup, which an edit of somebody else's file would have left.
func createdByInstall(path string, content []byte) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || exists(path+backupSuffix) {
		return false
	}
	d, err := parse(content)
	return err == nil && isUnedited(content) && len(removeAllHooks(d)) > 0 && string(d.bytes()) == emptyDocument
}

// isUnedited is false where somebody has given a hook a field or a timeout of their own.
func isUnedited(content []byte) bool {
	var settings struct {
		Hooks map[string][]struct{ Hooks []hook }
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	unedited := decoder.Decode(&settings) == nil
	for _, matchers := range settings.Hooks {
		for _, matcher := range matchers {
			unedited = unedited && !slices.ContainsFunc(matcher.Hooks, func(h hook) bool { return h.Timeout != hookTimeoutSeconds })
		}
	}
	return unedited
}

func plan(path string, change func(*document) ([]string, error)) (Edit, error) {
	before, err := read(path)
	if err != nil {
		return Edit{}, fileError(path, err)
	}
	d, err := parse(before)
	if err != nil {
		return Edit{}, fileError(path, err)
	}
	changes, err := change(d)
	if err != nil {
		return Edit{}, fileError(path, err)
	}
	return Edit{Path: path, Changes: changes, before: before, after: d.bytes(), own: createdByInstall(path, before)}, nil
}

type hook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func addHooks(d *document, program string) (changes []string, err error) {
	if d.hasTrailingComma() {
		return nil, errors.New("it is not valid JSON (a comma before a closing bracket), so it is left as it is")
	}
	for _, event := range events {
		command := hookCommand(program, event.stage)
		hooks, ok := ensure[hujson.Object](d, d.root(), "hooks", 1)
		if !ok {
			return nil, errors.New(`"hooks" is not an object`)
		}
		matchers, ok := ensure[hujson.Array](d, hooks, event.name, 2)
		if !ok {
			return nil, fmt.Errorf("%q is not a list", "hooks."+event.name)
		}
		if !slices.ContainsFunc(matchers.Elements, func(matcher hujson.Value) bool { return runs(matcher, command) }) {
			if err := d.append(matchers, map[string][]hook{"hooks": {{"command", command, hookTimeoutSeconds}}}, 3); err != nil {
				return nil, err
			}
			changes = append(changes, "+ hooks."+event.name+": "+command)
		}
		changes = append(changes, removeHooks(d, event.name, command)...)
	}
	return changes, nil
}

func hooksOf(matcher hujson.Value) *hujson.Array {
	object, _ := matcher.Value.(*hujson.Object)
	return member[hujson.Array](object, "hooks")
}

func runs(matcher hujson.Value, command string) bool {
	list := hooksOf(matcher)
	return list != nil && slices.ContainsFunc(list.Elements, func(h hujson.Value) bool { return commandOf(h) == command })
}

func commandOf(h hujson.Value) string {
	object, _ := h.Value.(*hujson.Object)
	if i := indexOf(object, "command"); i >= 0 {
		if text, ok := object.Members[i].Value.Value.(hujson.Literal); ok && bytes.HasPrefix(text, []byte(`"`)) {
			return text.String()
		}
	}
	return ""
}

// removeHooks takes out an event's hooks that are ours, except one, and whatever that leaves empty.
func removeHooks(d *document, event, except string) (changes []string) {
	hooks := member[hujson.Object](d.root(), "hooks")
	matchers := member[hujson.Array](hooks, event)
	if matchers == nil {
		return nil
	}
	removeElements(matchers, func(matcher hujson.Value) bool {
		list, earlier := hooksOf(matcher), len(changes)
		if list == nil {
			return false
		}
		removeElements(list, func(h hujson.Value) bool {
			command := commandOf(h)
			if command == except || !ours().MatchString(command) {
				return false
			}
			changes = append(changes, "- hooks."+event+": "+command)
			return true
		})
		return len(changes) > earlier && len(list.Elements) == 0
	})
	if len(changes) > 0 && len(matchers.Elements) == 0 && isBlank(matchers.AfterExtra) {
		if removeMember(hooks, event); len(hooks.Members) == 0 && isBlank(hooks.AfterExtra) {
			removeMember(d.root(), "hooks")
		}
	}
	return changes
}
