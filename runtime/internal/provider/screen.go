package provider

import (
	"strings"

	"a3s-action/runtime/internal/model"
)

// A screen shows a turn's text once, however many attempts the turn takes. A
// new attempt stays silent while it repeats what is shown. If it then says
// something else, it goes on from a new line.
type screen struct {
	show  func(string)
	shown strings.Builder // the text of the latest attempt that was heard from
	at    int             // how much of that the current attempt has sent
}

// attempt returns the onText of a new attempt.
func (s *screen) attempt() func(string) {
	s.at = 0
	return s.write
}

func (s *screen) write(text string) {
	if s.show == nil {
		return
	}
	shown := s.shown.String()
	ahead := shown[s.at:]
	switch {
	case strings.HasPrefix(ahead, text):
	case strings.HasPrefix(text, ahead):
		s.shown.WriteString(text[len(ahead):])
		s.show(text[len(ahead):])
	default:
		same := s.at
		for shown[same] == text[same-s.at] {
			same++
		}
		line := strings.LastIndexByte(shown[:same], '\n') + 1
		s.shown.Reset()
		s.shown.WriteString(shown[:s.at] + text)
		s.show("\n" + s.shown.String()[line:])
	}
	s.at += len(text)
}

// finish shows the text that a server put in its reply but never streamed.
func (s *screen) finish(reply model.Reply) {
	if rest, ok := strings.CutPrefix(reply.Text, s.shown.String()[:s.at]); ok && reply.Stop != model.Refused {
		s.write(rest)
	}
}
