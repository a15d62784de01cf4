package reviewer

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"a3s-action/actionhost/internal/review"
	"a3s-action/actionhost/internal/task"
	"a3s-action/internal/text"
)

// maxFindingsBytes is the most that the findings files may hold together.
const maxFindingsBytes = 32 << 20

// Publish is the publish task: it posts what other jobs found as one review.
func Publish(ctx context.Context, s *task.Step) (task.Outcome, error) {
	paths, err := findingsFiles(s)
	if err != nil {
		return task.Outcome{}, err
	}
	change, err := pullRequestChange(ctx, s)
	if err != nil {
		return task.Outcome{}, err
	}
	shards := make([]*review.Result, len(paths))
	for i, path := range paths {
		if shards[i], err = readShard(s, path, subjectOf(s, change.PullRequest)); err != nil {
			return task.Outcome{}, err
		}
	}
	result, err := review.Merge(shards, change)
	if err != nil {
		return task.Outcome{}, invalid("findings-path: %v", err).
			Suggest("Download the findings-file of every shard of one run, each into a folder of its own.")
	}
	earlier, err := recall(ctx, s, change.Number)
	if err != nil {
		return task.Outcome{}, err
	}
	return conclude(ctx, s, result, result.Files.Change(change.Files), earlier, nil)
}

func findingsFiles(s *task.Step) ([]string, error) {
	glob := s.Inputs.Review.FindingsPath
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(glob))
	dir := s.Path(filepath.FromSlash(base))
	names, err := doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithNoFollow())
	if err != nil {
		return nil, invalid("findings-path %q: %v", glob, err).Suggest("Set it to a glob such as findings/*/findings.json.")
	}
	var paths []string
	var size int64
	for _, name := range names {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			paths, size = append(paths, path), size+info.Size()
		}
	}
	switch {
	case len(paths) == 0:
		return nil, invalid("findings-path %q matches no file", glob).
			Suggest("Download the shards' findings files first, and name them from the workspace's root.")
	case size > maxFindingsBytes:
		return nil, invalid("findings-path %q matches more than %s", glob, text.Size(maxFindingsBytes)).
			Suggest("Let it match the findings files and nothing else.")
	}
	return paths, nil
}

// readShard reads a findings file, which must be of the wanted review.
func readShard(s *task.Step, path string, want review.Subject) (*review.Result, error) {
	content, err := text.ReadFile(path, maxFindingsBytes)
	if err != nil {
		return nil, invalid("findings-path: %v", err).Suggest("Let it match the findings files and nothing else.")
	}
	r, err := review.ParseResult(content, s.Redactor)
	switch {
	case err != nil:
		return nil, invalid("%s: %v", path, err).
			Suggest("Let findings-path match the findings files and nothing else, and pin one release in all jobs.")
	case !strings.EqualFold(r.Repository, want.Repository) || r.PullRequest != want.PullRequest:
		return nil, invalid("%s is not a review of pull request %d of %s", path, want.PullRequest, want.Repository).
			Suggest("Publish the findings of this pull request's own run.")
	case r.Head != want.Head:
		return nil, invalid("%s is a review of commit %.12q, and the pull request's head is %.12q", path, r.Head, want.Head).
			Suggest("The run for the newer push will post its own review.")
	case r.Name != want.Name:
		return nil, invalid("%s has the review-name %.64q, and this step has %q", path, r.Name, want.Name).
			Suggest("Give the shards and this step the same review-name.")
	}
	return r, nil
}
