package disk

import "testing"

func TestCodexsChosenFolderYieldsOnlyItsWorktrees(t *testing.T) {
	needGit(t)
	const tree, bystander = "trees/c2b5/app", "trees/notes/app/todo"
	w := newWorld(t).repository()
	w.write("settings/config.toml", "[idle]\nworktree = '0s'\n")
	w.git("app", "worktree", "add", "--detach", w.path(tree))
	w.write(bystander, "mine")
	if d := w.survey(); len(d.Worktrees) != 0 {
		t.Fatalf("found %+v before the config names the folder", d.Worktrees)
	}
	w.write(".codex/config.toml", "[desktop]\ngit-worktree-root = '"+w.path("trees")+"'\n")
	if d := w.survey(); len(d.Worktrees) != 1 {
		t.Fatalf("found %+v, want only the worktree", d.Worktrees)
	}
	w.clean()
	w.wantGone(tree)
	w.wantThere(bystander, "app/README")
}
