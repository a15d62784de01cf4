package task

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/source"
)

// Head returns the files of a pull request's head. The tree's Dir is
// working-directory as the head has it, for [Run.Dir].
func (a *Agent) Head(ctx context.Context, change forge.Change) (source.Tree, error) {
	s := a.step
	tree, err := s.Source.Head(ctx, change)
	if err != nil {
		return tree, err
	}
	s.Log.Infof("The head's files come from %s.", tree.From)
	if tree.Incomplete != nil {
		s.Log.Warnf("The model sees only the changed files: %v", tree.Incomplete)
	}
	// The change may have removed the folder, or put a link in its place.
	for part := range strings.SplitSeq(a.Subdir, "/") {
		tree.Dir = filepath.Join(tree.Dir, part)
		if info, err := os.Lstat(tree.Dir); err != nil || !info.IsDir() {
			tree.Dir, err = os.MkdirTemp(s.Temp, "empty-")
			return tree, err
		}
	}
	return tree, nil
}

// modelPath turns a path of the repository into one of working-directory, and
// reports whether it lies there.
func (a *Agent) modelPath(path string) (string, bool) {
	if a.Subdir == "." {
		return path, true
	}
	return strings.CutPrefix(path, a.Subdir+"/")
}
