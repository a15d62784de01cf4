package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"a3s-action/internal/text"
	"a3s-action/runtime/internal/ignore"
)

// List returns the entries of a folder in order of name, without those that
// are ignored or unreadable.
func (w *Workspace) List(name string) ([]fs.DirEntry, error) {
	at, err := w.resolveRead(name)
	switch {
	case err != nil:
		return nil, err
	case at.info == nil:
		return nil, at.missing(name)
	case !at.info.IsDir():
		return nil, fmt.Errorf("%q is not a folder: use read", name)
	}
	entries, _, err := w.readDir(at.path, w.rulesAbove(at.path))
	if err != nil {
		return nil, describe(name, err)
	}
	return entries, nil
}

// A file is anything but a folder that a walk meets.
type file struct {
	fs.DirEntry
	path  string
	named bool // it was asked for, and not met
}

// walk yields the files below dir in order of name, and reports whether it got
// to the end. Like git, it follows no links and passes folders it can't list.
func (w *Workspace) walk(ctx context.Context, dir string, rules ignore.Rules, yield func(file) bool) bool {
	entries, rules, _ := w.readDir(dir, rules)
	for _, entry := range entries {
		name := join(dir, entry.Name())
		if entry.IsDir() && !w.walk(ctx, name, rules, yield) || !entry.IsDir() && !yield(file{DirEntry: entry, path: name}) {
			return false
		}
	}
	return ctx.Err() == nil
}

// readDir takes the rules above dir, and returns dir's visible entries and the
// rules inside it.
func (w *Workspace) readDir(dir string, rules ignore.Rules) ([]fs.DirEntry, ignore.Rules, error) {
	folder, err := w.root.OpenFile(dir, readFlags, 0)
	if err != nil {
		return nil, rules, err
	}
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	rules = w.rulesInside(dir, rules, func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	})
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		name := join(dir, entry.Name())
		return w.unreadable(name) || rules.Ignores(w.repo.prefix+name, entry.IsDir())
	})
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, rules, err
}

// rulesAbove returns the rules that a walk from the root would bring to dir.
func (w *Workspace) rulesAbove(dir string) ignore.Rules {
	if dir == "." {
		return w.repo.rules
	}
	parent := path.Dir(dir)
	rules := w.rulesInside(parent, w.rulesAbove(parent), func(name string) bool {
		_, err := w.root.Lstat(join(parent, name))
		return err == nil
	})
	return enter(rules, w.repo.prefix+dir)
}

// rulesInside adds dir's own ignore file to the rules above it.
func (w *Workspace) rulesInside(dir string, rules ignore.Rules, has func(name string) bool) ignore.Rules {
	if dir != "." && has(".git") { // a repository of its own
		rules = rules.Empty()
	}
	if !has(".gitignore") {
		return rules
	}
	content, err := w.readRegular(join(dir, ".gitignore"), maxGitFileBytes)
	if err != nil {
		return rules
	}
	return rules.With(w.repo.prefix+join(dir, ""), content.data)
}

// A snapshot is the state of one path.
type snapshot struct {
	exists bool
	data   []byte
	mode   fs.FileMode
}

// readRegular reads the exact bytes of a file that is no link.
func (w *Workspace) readRegular(name string, limit int64) (snapshot, error) {
	info, err := w.root.Lstat(name)
	if err != nil {
		return snapshot{}, err
	}
	if !info.Mode().IsRegular() {
		return snapshot{}, fs.ErrInvalid
	}
	f, err := w.root.OpenFile(name, readFlags, 0)
	if err != nil {
		return snapshot{}, err
	}
	defer f.Close()
	data, err := text.ReadLimited(f, limit)
	return snapshot{exists: true, data: data, mode: info.Mode().Perm()}, err
}

// join is path.Join for a clean dir and one name.
func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}
