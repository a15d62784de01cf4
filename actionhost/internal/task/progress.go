package task

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

// Limits on what the runtime adds to the log.
const (
	maxProgressLines = 5000 // for each run
	maxWarnings      = 50
)

// A progress shows a run's events in the log: what the model does, and never
// what it says.
type progress struct {
	step   *Step
	prefix string
	turn   int
	lines  int
	tools  map[string]int
}

func newProgress(s *Step, label string) *progress {
	p := &progress{step: s, tools: map[string]int{}}
	if label != "" {
		p.prefix = "[" + label + "] "
	}
	return p
}

func (p *progress) show(event protocol.Event) {
	switch event.Type {
	case protocol.EventUsage:
		if p.turn++; event.Usage != nil {
			p.printf("Turn %d: %d tokens so far", p.turn, event.Usage.TotalTokens)
		}
	case protocol.EventToolStart:
		name := toolName(event.Name)
		p.tools[name]++
		// The target of another tool is free text, such as a pattern.
		if slices.Contains([]string{"read", "ls", "write", "edit"}, name) && event.Target != "" {
			name += " " + p.step.Excerpt(event.Target, 160)
		}
		p.printf("  %s", name)
	case protocol.EventToolEnd:
		if event.Failed {
			p.printf("  %s failed", toolName(event.Name))
		}
	case protocol.EventWarning:
		p.step.warn(event.Message)
	}
}

// warn passes on a warning of the runtime, once: each run repeats it.
func (s *Step) warn(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.warnings) < maxWarnings && !slices.Contains(s.warnings, message) {
		s.warnings = append(s.warnings, message)
		s.Log.Warnf("%s", message)
	}
}

// Warnings returns the runtime's warnings so far.
func (s *Step) Warnings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.warnings)
}

func (p *progress) printf(format string, args ...any) {
	switch p.lines++; {
	case p.lines < maxProgressLines:
		p.step.Log.Infof("%s%s", p.prefix, fmt.Sprintf(format, args...))
	case p.lines == maxProgressLines:
		p.step.Log.Infof("%sThe run goes on; no more of its progress is shown.", p.prefix)
	}
}

// toolName returns name if it could be a tool's. A model may call anything.
func toolName(name string) string {
	if name == "" || len(name) > 32 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return "(no such tool)"
	}
	return name
}

// Excerpt returns untrusted text as one short line. It redacts before it cuts,
// since half a secret would pass the redactor.
func (s *Step) Excerpt(untrusted string, maxBytes int) string {
	return text.OneLine(s.Redactor.String(text.OneLine(untrusted, math.MaxInt)), maxBytes)
}
