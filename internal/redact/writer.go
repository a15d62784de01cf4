package redact

import "io"

// Writer returns a writer that redacts what it passes on to w, wherever the
// writes divide it. It holds back only text that could be the start of a
// secret; Close passes that on, and leaves w open.
func (r *Redactor) Writer(w io.Writer) io.WriteCloser {
	return &writer{redactor: r, out: w}
}

type writer struct {
	redactor *Redactor
	out      io.Writer
	before   string // the last bytes passed on
	held     string
}

func (w *writer) Write(p []byte) (int, error) {
	w.held += string(p)
	return len(p), w.pass(false)
}

func (w *writer) Close() error { return w.pass(true) }

func (w *writer) pass(final bool) error {
	text, from := w.before+w.held, len(w.before)
	spans, to := w.redactor.scanner.Load().scan(text, from)
	if final {
		to = len(text)
	}
	if to == from {
		return nil
	}
	w.before, w.held = text[max(0, to-lookBehind):to], text[to:]
	_, err := w.out.Write(replace(text, from, to, spans))
	return err
}
