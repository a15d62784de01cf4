package reviewer

import (
	"strings"
	"unicode"

	"a3s-action/actionhost/internal/task"
	"a3s-action/internal/markdown"
)

// Skips says why the event asks for no review, or returns "".
func Skips(s *task.Step) string {
	switch ev := s.Event; {
	case !ev.IsComment():
		return ""
	case s.PullRequestNumber() == 0 && !s.Inputs.Review.Local():
		return "the comment is not on a pull request"
	case ev.Action == "deleted" || !asksForReview(ev.Comment):
		return "the comment does not say `@a3s review`"
	}
	return ""
}

// asksForReview looks for the two words outside quotations and code, where they
// only repeat or explain the request.
func asksForReview(comment string) bool {
	for line := range strings.Lines(strings.ToLower(markdown.Prose(comment))) {
		words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",.:;!?()*", r) })
		for i := 1; i < len(words); i++ {
			if words[i-1] == "@a3s" && words[i] == "review" {
				return true
			}
		}
	}
	return false
}
