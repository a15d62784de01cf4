package cli

import (
	"io"
	"sync"

	"a3s-action/runtime/protocol"
)

// A display shows a run in one of the output's forms.
type display interface {
	Event(protocol.Event)
	Finish(protocol.Document[protocol.Result]) error
}

// progress passes a run's events, one at a time, to the chosen display.
type progress struct {
	app     *app
	mu      sync.Mutex
	display display
}

// newProgress calls abandon when stdout's reader has gone.
func newProgress(a *app, abandon func()) *progress {
	p, stdout := &progress{app: a}, watchedWriter{a.stdout, abandon}
	switch a.output {
	case formatJSONL:
		p.display = protocol.NewStreamWriter(stdout, protocol.CommandExec)
	case formatJSON:
		p.display = documentDisplay{a}
	default:
		p.display = newHumanDisplay(a, stdout)
	}
	return p
}

// event shows e. The document repeats a warning, once.
func (p *progress) event(e protocol.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.Type == protocol.EventWarning {
		p.app.keepWarning(e.Message)
	}
	p.display.Event(e)
}

// notice shows a warning that is of no interest once the run has ended.
func (p *progress) notice(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.display.Event(protocol.Event{Type: protocol.EventWarning, Message: p.app.redactor.String(message)})
}

func (p *progress) finish(doc protocol.Document[protocol.Result]) error {
	if !doc.OK {
		p.event(protocol.Event{Type: protocol.EventError, Message: doc.Error.Message})
	}
	return p.display.Finish(doc)
}

// documentDisplay is --output json, which shows nothing until the end.
type documentDisplay struct{ app *app }

func (documentDisplay) Event(protocol.Event) {}

func (d documentDisplay) Finish(doc protocol.Document[protocol.Result]) error {
	return printDocument(d.app, doc)
}

type watchedWriter struct {
	io.Writer
	onError func()
}

func (w watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		w.onError()
	}
	return n, err
}
