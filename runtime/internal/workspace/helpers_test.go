package workspace_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"a3s-action/runtime/internal/workspace"
)

// A failer is a testing.T or a rapid.T.
type failer interface {
	Helper()
	Fatal(...any)
	Cleanup(func())
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t failer, dir string, writable ...string) *workspace.Workspace {
	t.Helper()
	ws, err := workspace.Open(dir, workspace.Options{Writable: writable})
	must(t, err)
	t.Cleanup(func() { ws.Close() })
	return ws
}

func link(t failer, dir, name, target string) {
	t.Helper()
	name = filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.Symlink(target, name))
}

func write(ws *workspace.Workspace, name, content string) error {
	return ws.Change(func(d *workspace.Draft) error { return d.Write(name, content) })
}

func glob(t *testing.T, ws *workspace.Workspace, dir string) []string {
	t.Helper()
	paths, err := ws.Glob(t.Context(), dir, "*")
	must(t, err)
	return slices.Sorted(paths)
}

// contents returns the regular files below dir, but for those in the folders
// named skip. An executable one's name ends in a star.
func contents(t failer, dir, skip string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == skip {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		name := filepath.ToSlash(path[len(dir)+1:])
		if info, _ := entry.Info(); info.Mode()&0o100 != 0 {
			name += "*"
		}
		data, err := os.ReadFile(path)
		files[name] = string(data)
		return err
	}))
	return files
}
