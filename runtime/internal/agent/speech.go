package agent

import (
	"io"
	"strings"

	"a3s-action/internal/redact"
	"a3s-action/runtime/protocol"
)

// speech turns the model's streamed text into events, redacted wherever the
// chunks, or the cut between two replies, divide it.
type speech struct {
	redacting io.WriteCloser
	said      strings.Builder
}

func newSpeech(redactor *redact.Redactor, emit func(protocol.Event)) *speech {
	return &speech{redacting: redactor.Writer(deltas(emit))}
}

func (s *speech) say(chunk string) {
	s.said.WriteString(chunk)
	_, _ = io.WriteString(s.redacting, chunk) // deltas never fails
}

// flush passes on what was held back as the possible start of a secret.
func (s *speech) flush() { _ = s.redacting.Close() }

// take returns what was said since the last call, not redacted.
func (s *speech) take() string {
	defer s.said.Reset()
	return s.said.String()
}

type deltas func(protocol.Event)

func (emit deltas) Write(p []byte) (int, error) {
	emit(protocol.Event{Type: protocol.EventTextDelta, Text: string(p)})
	return len(p), nil
}
