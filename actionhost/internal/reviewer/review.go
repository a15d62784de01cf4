// Package reviewer holds the review and publish tasks. It does the reading,
// running and posting; package review makes the decisions.
package reviewer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/review"
	"a3s-action/actionhost/internal/task"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

// maxGuideBytes is how much of one AGENTS.md a run is given.
const maxGuideBytes = 32 << 10

// Review is the review task.
func Review(ctx context.Context, s *task.Step) (task.Outcome, error) {
	t, err := gather(ctx, s)
	if err != nil {
		return task.Outcome{}, err
	}
	earlier, err := recall(ctx, s, t.Number)
	if err != nil {
		return task.Outcome{}, err
	}
	diagnosis, err := t.agent.Doctor(ctx)
	if err != nil {
		return task.Outcome{}, err
	}

	brief := newBrief(s, t)
	result := &review.Result{
		Version: review.ResultVersion, Subject: subjectOf(s, t.PullRequest),
		Shard: brief.Shard, Model: diagnosis.Model, Unlisted: t.Unlisted, Findings: []review.Finding{},
	}
	result.Dir, result.Settings = brief.Dir, brief.Settings(diagnosis.Model)
	brief.Afresh = s.Inputs.Review.Scope == "all" || s.Event.IsComment() || earlier.record.Settings != result.Settings
	done := &earlier.record
	if brief.Afresh {
		done = &review.Record{}
	}
	var toRead []forge.File
	result.Files, toRead = brief.Triage(t.Files, t.base, done)
	brief.Change = result.Files.Change(t.Files)
	brief.Earlier = earlier.record.Follow(brief.Change).Unfixed()
	s.Log.Infof("Changed files: %d. To review now: %d.", len(result.Files), len(toRead))

	var failure error
	if len(toRead) > 0 {
		head, err := t.openHead(ctx, s)
		if err != nil {
			return task.Outcome{}, err
		}
		defer head.close()
		brief.Guides, brief.OnlyChanged = readGuides(ctx, s, t.agent, toRead), head.onlyChanged
		r := &reader{step: s, agent: t.agent, brief: brief, head: head}
		failure = r.readAll(ctx, review.Bundles(head.holding(toRead, result.Files), diagnosis.Limit.Context), result)
	}
	result.Usage = s.Spent().Usage
	return conclude(ctx, s, result, brief.Change, earlier, failure)
}

func newBrief(s *task.Step, t *target) *review.Brief {
	in := s.Inputs.Review
	if !review.Priority(in.FailOn).Reaches(review.Priority(in.Priority)) {
		s.Log.Warnf("fail-on is %s, but review-priority lets only %s and graver be found.", in.FailOn, in.Priority)
	}
	return &review.Brief{
		Scope: review.Scope{
			Dir: t.agent.Subdir, Include: in.Include, Exclude: in.Exclude,
			Shard: review.Shard{Index: cmp.Or(in.Shard.Index, 1), Count: cmp.Or(in.Shard.Count, 1)},
		},
		Prompt:      t.agent.Prompt,
		Priority:    review.Priority(in.Priority),
		Title:       t.Title,
		Description: t.Body,
		All:         t.Files,
		Redactor:    s.Redactor,
	}
}

func subjectOf(s *task.Step, pr forge.PullRequest) review.Subject {
	subject := review.Subject{Name: s.Inputs.Review.Name}
	if pr.Number != 0 {
		subject.Repository, subject.PullRequest, subject.Head = s.Forge.Repository(), pr.Number, pr.HeadSHA
	}
	return subject
}

// readGuides reads the instructions of every folder above the files from the
// trusted ref. The runtime adds those of the working directory itself.
func readGuides(ctx context.Context, s *task.Step, agent *task.Agent, files []forge.File) map[string]string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	guides := map[string]string{}
	for _, folder := range review.GuideFolders(paths) {
		if folder == agent.Subdir {
			continue
		}
		guide, err := readGuide(ctx, agent, folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			s.Log.Warnf("The instructions in %s are left out: %v", folder, err)
		}
		var cut bool
		if guides[folder], cut = text.Truncate(guide, maxGuideBytes); cut {
			s.Log.Warnf("Only the first %s of the instructions in %s are used.", text.Size(maxGuideBytes), folder)
		}
	}
	return guides
}

func readGuide(ctx context.Context, agent *task.Agent, folder string) (string, error) {
	content, err := agent.ReadTrusted(ctx, path.Join(folder, "AGENTS.md"))
	if errors.Is(err, fs.ErrNotExist) {
		content, err = agent.ReadTrusted(ctx, path.Join(folder, "CLAUDE.md"))
	}
	if err != nil {
		return "", err
	}
	return text.Decode(content)
}

func invalid(format string, args ...any) *protocol.Error {
	return protocol.Errorf(protocol.CodeUsageInvalid, format, args...)
}
