package reviewer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/review"
	"a3s-action/actionhost/internal/source"
	"a3s-action/actionhost/internal/task"
	"a3s-action/internal/text"
)

// maxFileBytes is the largest file in which a quote is looked for.
const maxFileBytes = 8 << 20

// A target is the change to review. A local one has no pull request's number.
type target struct {
	forge.Change
	agent *task.Agent
	base  review.ReadFunc
}

func gather(ctx context.Context, s *task.Step) (t *target, err error) {
	t = &target{}
	var pr *forge.PullRequest
	switch in := s.Inputs.Review; {
	case in.DiffFile != "":
		if t.Files, err = source.ReadDiff(s.Path(in.DiffFile)); err == nil && len(t.Files) == 0 {
			s.Log.Warnf("diff-file %q is empty: either nothing changed, or the command that wrote it failed.", in.DiffFile)
		}
	case in.Base != "":
		t.Change, err = s.Source.Diff(ctx, in.Base)
	default:
		t.Change, err = pullRequestChange(ctx, s)
		pr = &t.PullRequest
	}
	if err != nil {
		return nil, err
	}
	if t.agent, err = s.Agent(ctx, pr); err != nil {
		return nil, err
	}
	if t.BaseSHA == "" {
		t.base = review.Before(t.Files, func(path string) ([]byte, error) { return t.agent.ReadTrusted(ctx, path) })
		return t, nil
	}
	base := s.Source.At(t.BaseSHA)
	t.base = func(path string) ([]byte, error) { return base.ReadFile(ctx, path) }
	return t, nil
}

func pullRequestChange(ctx context.Context, s *task.Step) (forge.Change, error) {
	number := s.PullRequestNumber()
	switch {
	case number == 0:
		return forge.Change{}, invalid("task: %s has no pull request to work on", s.Inputs.Task).
			Suggest("Run it on a pull request's event, or set pull-request-number. To review without GitHub, set base or diff-file.")
	case s.Forge == nil:
		return forge.Change{}, invalid("pull request %d cannot be looked up without a repository", number).
			Suggest("Pass --repository, and set GITHUB_TOKEN.")
	}
	return s.Source.Change(ctx, number)
}

// A head is the working directory as it is after the change.
type head struct {
	root        *os.Root
	subdir      string            // its path in the repository
	missing     map[string]string // why each changed file that it lacks is not there
	onlyChanged bool              // it has none of the other files
}

func (t *target) openHead(ctx context.Context, s *task.Step) (_ *head, err error) {
	tree := source.Tree{Dir: s.Path(s.Inputs.WorkingDirectory)}
	if t.Number != 0 {
		if tree, err = t.agent.Head(ctx, t.Change); err != nil {
			return nil, err
		}
	}
	root, err := os.OpenRoot(tree.Dir)
	return &head{root, t.agent.Subdir, tree.Missing, tree.Incomplete != nil}, err
}

func (h *head) close() { _ = h.root.Close() }

// holding returns the files that the tools can show, and notes the others.
func (h *head) holding(files []forge.File, coverage review.Coverage) []forge.File {
	return slices.DeleteFunc(files, func(f forge.File) bool {
		reason, missing := h.missing[f.Path]
		if missing {
			coverage.Set(f.Path, review.Unreviewed, reason)
		}
		return missing
	})
}

// read reads a changed file. It follows no link, which might lead to a file
// that the model may not see.
func (h *head) read(path string) ([]byte, error) {
	name := strings.TrimPrefix(path, h.subdir+"/")
	if info, err := h.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(err, fs.ErrNotExist)
	}
	file, err := h.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return text.ReadLimited(file, maxFileBytes)
}
