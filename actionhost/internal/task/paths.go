package task

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"a3s-action/internal/pathrule"
)

// Path returns where a path that an input names is, without looking at it.
func (s *Step) Path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Workspace, name)
}

// inWorkspace resolves the links in an input's path, which need not exist, and
// refuses one that leaves the workspace.
func (s *Step) inWorkspace(input, name string) (string, error) {
	return confine(input, name, s.Path(name), s.Workspace)
}

func confine(input, name, path, root string) (string, error) {
	resolved, err := resolve(path)
	if err != nil {
		return "", invalid("%s %q: %v", input, name, err).Suggest("Name a path inside the workspace.")
	}
	relative, inside := below(root, resolved)
	if !inside {
		return "", outside(input, name, root)
	}
	// A checkout's token may lie there, and a pull request can add a link to it.
	if slices.ContainsFunc(strings.Split(relative, "/"), func(part string) bool { return strings.EqualFold(part, ".git") }) {
		return "", invalid("%s %q leads into .git", input, name).Suggest("Name a path among the repository's own files.")
	}
	// The runtime can't refuse what we read for it. A config goes to no model.
	if input != "config" && pathrule.Unreadable(relative) {
		return "", invalid("%s %q leads to a credential file", input, name).Suggest("Name another: no model is given one.")
	}
	return resolved, nil
}

func outside(input, name, root string) error {
	return invalid("%s %q leads outside the workspace", input, name).
		Suggest("Name a path that is inside %s once links are resolved.", root)
}

// asNamed returns an input's path with only the links that lead to the
// workspace resolved, and whether that path lies in the workspace.
func (s *Step) asNamed(name string) (string, bool) {
	path := s.Path(name)
	if relative, inside := below(s.Job.Workspace, path); inside {
		return filepath.Join(s.Workspace, relative), true
	}
	_, inside := below(s.Workspace, path)
	return path, inside
}

// resolve is [filepath.EvalSymlinks] for a path whose end may be missing.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path && !exists(path) {
		resolved, err = resolve(parent)
		return filepath.Join(resolved, filepath.Base(path)), err
	}
	return resolved, err
}

// below returns path from root, with slashes, and whether it lies inside root.
func below(root, path string) (string, bool) {
	relative, err := filepath.Rel(root, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// CheckoutRoot returns the root of the git repository that holds
// working-directory, or the workspace if there is none.
func (s *Step) CheckoutRoot() (string, error) {
	_, root, err := s.workingDirectory()
	return root, err
}

// workingDirectory returns that input, resolved, and the root of its checkout.
func (s *Step) workingDirectory() (dir, root string, err error) {
	if dir, err = s.inWorkspace("working-directory", s.Inputs.WorkingDirectory); err != nil {
		return "", "", err
	}
	for root = dir; !exists(filepath.Join(root, ".git")); root = filepath.Dir(root) {
		if root == filepath.Dir(root) || root == s.Workspace && s.Job.Actions {
			return dir, s.Workspace, nil
		}
	}
	return dir, root, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// openRegular refuses what is no plain file: opening a pipe would wait forever.
func openRegular(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return os.Open(path)
}
