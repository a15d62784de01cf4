package workspace

import (
	"context"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxGlobChoices bounds the combinations of a glob's braces, each of which is
// tried on each file.
const maxGlobChoices = 1024

// Glob yields, in order, the paths of the files below dir that match glob and
// are neither ignored nor unreadable, until ctx ends. A glob without a slash
// matches names at any depth, and a leading "!" negates it.
func (w *Workspace) Glob(ctx context.Context, dir, glob string) (iter.Seq[string], error) {
	files, err := w.selectFiles(ctx, dir, glob)
	if err != nil {
		return nil, err
	}
	return func(yield func(string) bool) {
		files(func(f file) bool { return yield(f.path) })
	}, nil
}

// selectFiles yields the files that Glob does. An empty glob matches all, and
// if dir is a file, that file is the one.
func (w *Workspace) selectFiles(ctx context.Context, dir, glob string) (iter.Seq[file], error) {
	if err := checkGlob(glob); err != nil {
		return nil, err
	}
	glob, negated := strings.CutPrefix(glob, "!")
	anyDepth := !strings.Contains(glob, "/")
	if !negated && !anyDepth {
		dir, glob = splitGlob(dir, glob)
	}
	at, err := w.resolveRead(dir)
	if err != nil {
		return nil, err
	}
	if at.info == nil || !at.info.IsDir() {
		return slices.Values([]file{{path: at.path, regular: true, named: true}}), at.requireFile(dir)
	}
	prefix := join(at.path, "")
	matches := func(f file) bool {
		if anyDepth {
			return glob == "" || doublestar.MatchUnvalidated(glob, path.Base(f.path))
		}
		return glob == "" || doublestar.MatchUnvalidated(glob, f.path[len(prefix):])
	}
	return func(yield func(file) bool) {
		w.walk(ctx, at.path, func(f file) bool { return matches(f) == negated || yield(f) })
	}, nil
}

// splitGlob moves the folders that glob spells out to dir, so that only they
// are walked. Models often repeat dir in the glob.
func splitGlob(dir, glob string) (string, string) {
	base, rest := doublestar.SplitPattern(glob)
	if isRooted(base) || strings.HasPrefix(base+"/", path.Clean(dir)+"/") {
		return base, rest
	}
	return path.Join(dir, base), rest
}

func checkGlob(glob string) error {
	if len(glob) > maxPathBytes || !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%.200q is not a valid glob: close each [ and {, or escape it with a backslash", glob)
	}
	choices := 1
	for _, group := range strings.Split(glob, "{")[1:] {
		if choices *= strings.Count(group, ",") + 1; choices > maxGlobChoices {
			return fmt.Errorf("the glob has more than %d combinations: use fewer braces", maxGlobChoices)
		}
	}
	return nil
}
