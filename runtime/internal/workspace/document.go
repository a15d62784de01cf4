package workspace

import (
	"bytes"
	"errors"
	"strings"

	"a3s-action/internal/redact"
	"a3s-action/runtime/internal/search"
)

// A document is a text file in two forms, line by line: as it is stored, and as
// a model sees it. Edits are matched against the second, so that they can't
// probe a secret, and every line that they leave alone keeps the first.
type document struct {
	encoding encoding
	lines    []line
}

type line struct {
	stored string
	shown  string // redacted, and valid UTF-8
	ending string // LF, CRLF, or nothing at the end of the file
	secret bool   // something in it is redacted
}

func parseDocument(data []byte, redactor *redact.Redactor) (*document, error) {
	content, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	d := &document{encoding: encodingOf(data), lines: splitLines(string(content))}
	if d.encoding.isUTF16() && !bytes.Equal(d.encoding.encode(content), data) {
		return nil, errors.New("it is damaged UTF-16, which an edit would not keep")
	}
	redacted, next := redactor.Bytes(content), 0
	for i := range d.lines {
		l := &d.lines[i]
		var shown []byte
		if shown, next = search.LineAt(redacted, next); string(shown) != l.stored {
			l.shown, l.secret = string(shown), true
		}
		l.shown = search.Valid(l.shown)
	}
	return d, nil
}

func splitLines(content string) []line {
	lines := make([]line, 0, strings.Count(content, "\n")+1)
	for whole := range strings.Lines(content) {
		body, ended := strings.CutSuffix(whole, "\n")
		if ended {
			body = strings.TrimSuffix(body, "\r")
		}
		lines = append(lines, line{stored: body, shown: body, ending: whole[len(body):]})
	}
	return lines
}

// text returns the document as a model sees it, with LF for line endings.
func (d *document) text() string {
	var out strings.Builder
	for _, l := range d.lines {
		out.WriteString(l.shown)
		if l.ending != "" {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

func (d *document) bytes() []byte {
	var content []byte
	for _, l := range d.lines {
		content = append(append(content, l.stored...), l.ending...)
	}
	return d.encoding.encode(content)
}
