package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/internal/pathrule"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

// How much of a pull request is quoted. Anybody can add to it, and each byte is
// paid for on every turn.
const (
	maxQuotedDiffBytes = 32 << 10
	maxFileListBytes   = 8 << 10
	maxDiscussionBytes = 16 << 10 // each of the comments, the reviews and the threads
)

// isConversation reports whether a prompt is about a pull request's code. One
// that may write works on the checkout, which is where its edits must land.
func (s *Step) isConversation() bool {
	return s.Inputs.EventContext && s.Inputs.Permissions == protocol.PolicyReadOnly && s.PullRequestNumber() != 0 && s.Forge != nil
}

// converse runs the user's prompt on a pull request's head, with its diff and
// what has been said about it.
func converse(ctx context.Context, s *Step) (Outcome, error) {
	change, err := s.Source.Change(ctx, s.PullRequestNumber())
	if err != nil {
		return Outcome{}, err
	}
	agent, err := s.Agent(ctx, &change.PullRequest)
	if err != nil {
		return Outcome{}, err
	}
	head, err := agent.Head(ctx, change)
	if err != nil {
		return Outcome{}, err
	}
	run := Run{Dir: head.Dir}
	diff, err := agent.quoteChange(change, head.Missing, &run)
	if err != nil {
		return Outcome{}, err
	}
	discussion, err := agent.quoteDiscussion(ctx, change.Number)
	if err != nil {
		return Outcome{}, err
	}

	event := s.Event
	if event.PullRequest == change.Number { // its title and body are those below
		event.Title, event.Body = "", ""
	}
	about := fmt.Sprintf("This is about pull request #%d. Your tools see its files as they are after the change.\n\n", change.Number) +
		s.quoteRemark("title", change.Title, maxRemarkBytes) +
		s.quoteRemark("description by "+change.Author, change.Body, maxDiscussionBytes) + diff + discussion
	if latest := s.quoteEvent(event); latest != "" {
		about += "This started the job:\n\n" + latest
	}
	run.Prompt = withContext(agent.Prompt, about)
	return agent.answer(ctx, run)
}

// quoteChange quotes the names of the changed files and their diff. A diff that
// is too long for that becomes a context file of the run.
func (a *Agent) quoteChange(change forge.Change, missing map[string]string, run *Run) (string, error) {
	var list, diff strings.Builder
	for _, f := range change.Files {
		path, inside := a.modelPath(f.Path)
		if !inside {
			continue
		}
		note := cmp.Or(f.NoPatch, missing[f.Path])
		switch {
		case pathrule.Unreadable(f.Path) || f.PreviousPath != "" && pathrule.Unreadable(f.PreviousPath):
			note = "withheld, as it may hold credentials"
		case f.Binary:
			note = "binary"
		case f.Patch != "":
			fmt.Fprintf(&diff, "=== %q\n%s\n", path, f.Patch)
		}
		list.WriteString(a.describeFile(path, f, note))
	}
	if change.Unlisted > 0 {
		fmt.Fprintf(&list, "and %d more\n", change.Unlisted)
	}

	s := a.step
	quoted := text.Quote("changed files", s.bound(list.String(), maxFileListBytes)) + "\n"
	if diff.Len() <= maxQuotedDiffBytes || !a.runtime.Advertises("--context-file") {
		return quoted + text.Quote("diff", s.bound(diff.String(), maxQuotedDiffBytes)) + "\n", nil
	}
	file, err := s.TempFile("pull-request.diff", []byte(s.bound(diff.String(), maxContextFileBytes-len(cutMark))))
	run.ContextFiles = append(run.ContextFiles, file)
	return quoted + "The diff is the context file pull-request.diff, in which a line that starts with === names each file.\n\n", err
}

func (a *Agent) describeFile(path string, f forge.File, note string) string {
	line := fmt.Sprintf("%q %s", path, f.Status)
	if previous, inside := a.modelPath(f.PreviousPath); inside && previous != "" {
		line += fmt.Sprintf(" from %q", previous)
	}
	line += fmt.Sprintf(" +%d -%d", f.Additions, f.Deletions)
	if note != "" {
		line += " (" + note + ")"
	}
	return line + "\n"
}

// quoteDiscussion quotes the newest of a pull request's reviews, review threads
// and comments, whoever wrote them.
func (a *Agent) quoteDiscussion(ctx context.Context, number int) (string, error) {
	s := a.step
	reviews, err := s.Forge.Reviews(ctx, number)
	if err != nil {
		return "", err
	}
	comments, err := s.Forge.Comments(ctx, number)
	if err != nil {
		return "", err
	}
	threads, err := s.Forge.Threads(ctx, number)
	if err != nil { // not every server has GraphQL, and an answer can do without
		s.Log.Warnf("The model won't see the review threads: %v", err)
	}

	// The thread that the job's comment is in comes last, where there is always room.
	var asked []forge.Thread
	threads = slices.DeleteFunc(threads, func(t forge.Thread) bool {
		if slices.ContainsFunc(t.Comments, s.startedJob) {
			asked = []forge.Thread{t}
			return true
		}
		return t.Resolved
	})
	return newest("reviews", reviews, func(r forge.Review) string {
		return s.quoteEarlier("review", forge.Comment{Author: r.Author, Body: r.Body})
	}) + newest("review threads", append(threads, asked...), a.quoteThread) +
		newest("comments", comments, func(c forge.Comment) string { return s.quoteEarlier("comment", c) }), nil
}

func (s *Step) startedJob(c forge.Comment) bool {
	return c.Body != "" && c.Author == s.Event.CommentAuthor && c.Body == s.Event.Comment
}

// quoteEarlier leaves out the comment that started the job, which comes last.
func (s *Step) quoteEarlier(kind string, c forge.Comment) string {
	if s.startedJob(c) {
		return ""
	}
	return s.quoteRemark(kind+" by "+authorOf(c), c.Body, maxRemarkBytes)
}

// newest quotes as many of the last items as there is room for, oldest first.
func newest[T any](kind string, items []T, quote func(T) string) string {
	var quoted string
	for i, item := range slices.Backward(items) {
		next := quote(item)
		if quoted != "" && len(next)+len(quoted) > maxDiscussionBytes {
			return fmt.Sprintf("(%d earlier %s are left out.)\n\n", i+1, kind) + quoted
		}
		quoted = next + quoted
	}
	return quoted
}
