package forge

import (
	"fmt"
	"strings"

	"a3s-action/internal/markdown"
	"a3s-action/internal/text"
)

// Quote returns the event's title, body and comment as quoted data for a
// model, or "" if it has none.
func (e Event) Quote() string {
	label := "comment by " + e.CommentAuthor
	if e.CommentPath != "" {
		label += fmt.Sprintf(" on %s:%d", e.CommentPath, e.CommentLine)
	}
	return Quote("title", e.Title) + Quote("body", e.Body) + Quote(label, e.Comment)
}

// Quote returns what a person sees of a title, body or comment as a paragraph
// of quoted data for a model, or "" if that is nothing.
func Quote(label, body string) string {
	visible := strings.TrimSpace(markdown.Visible(body))
	if visible == "" {
		return ""
	}
	return strings.TrimRight(text.Quote(label, visible), "\n") + "\n\n"
}
