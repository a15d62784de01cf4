package task

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/internal/markdown"
	"a3s-action/internal/pathrule"
	"a3s-action/internal/text"
)

const (
	maxRemarkBytes = 8 << 10 // of one comment or review
	maxHunkBytes   = 2 << 10
	cutMark        = "\n[the rest is left out]"
)

// bound shortens untrusted text. It redacts first: half a secret is no longer
// recognized as one.
func (s *Step) bound(untrusted string, maxBytes int) string {
	kept, cut := text.Truncate(s.Redactor.String(untrusted), maxBytes)
	if cut {
		kept += cutMark
	}
	return kept
}

// quoteRemark returns what a person sees of a title, body or comment as a
// paragraph of quoted data, or "" if that is nothing.
func (s *Step) quoteRemark(label, body string, maxBytes int) string {
	// Writing Markdown out again can put a backslash into a secret, or join one.
	visible := strings.TrimSpace(s.bound(markdown.Visible(s.Redactor.String(body)), maxBytes))
	if visible == "" {
		return ""
	}
	return text.Quote(label, visible) + "\n"
}

// quoteEvent quotes an event's title, body and comment, as long as GitHub
// allows them to be.
func (s *Step) quoteEvent(e forge.Event) string {
	const whole = utf8.UTFMax * forge.MaxBodyChars
	label := "comment by " + e.CommentAuthor
	if e.CommentPath != "" {
		label += fmt.Sprintf(" on %s:%d", e.CommentPath, e.CommentLine)
	}
	return s.quoteRemark("title", e.Title, whole) + s.quoteRemark("body", e.Body, whole) + s.quoteRemark(label, e.Comment, whole)
}

// quoteThread quotes a review thread with its file, line and hunk. It returns ""
// for one on a file that the model may not see.
func (a *Agent) quoteThread(t forge.Thread) string {
	path, inside := a.modelPath(t.Path)
	if !inside || pathrule.Unreadable(t.Path) {
		return ""
	}
	s := a.step
	hunk := s.Redactor.String(t.Hunk)
	if len(hunk) > maxHunkBytes { // it ends at the thread's line
		hunk = "…" + text.Tail(hunk, maxHunkBytes)
	}
	quoted := text.Quote("review thread", fmt.Sprintf("%q, %s\n%s", path, describeLines(t), hunk)) + "\n"
	// The first comment says what it is about, and the last where it stands.
	remark := func(c forge.Comment) string { return s.quoteRemark("comment by "+authorOf(c), c.Body, maxRemarkBytes) }
	return quoted + remark(t.Comments[0]) + newest("replies", t.Comments[1:], remark)
}

func describeLines(t forge.Thread) string {
	lines := fmt.Sprintf("line %d", t.Line)
	if t.StartLine != 0 {
		lines = fmt.Sprintf("lines %d to %d", t.StartLine, t.Line)
	}
	switch {
	case t.Line == 0:
		return "the whole file"
	case t.Side == "LEFT":
		return lines + " before the change"
	case t.Outdated:
		return lines + " of an earlier version"
	default:
		return lines
	}
}

func authorOf(c forge.Comment) string { return cmp.Or(c.Author, "a deleted account") }
