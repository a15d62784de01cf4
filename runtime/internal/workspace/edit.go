package workspace

import (
	"slices"
	"strings"

	"a3s-action/internal/redact"
)

// An Edit replaces bytes Start to End of a file's text, as the model sees it.
type Edit struct {
	Start, End int
	Text       string
}

// apply returns the file's bytes after edits, which are in order and apart, of
// shown, which is d.text().
func (d *document) apply(shown string, edits []Edit, redactor *redact.Redactor) ([]byte, error) {
	edited := &document{encoding: d.encoding}
	markerIsText := strings.Contains(shown, redact.Marker) && !slices.ContainsFunc(d.lines, isSecret)
	done, offset := 0, 0 // the next line to copy, and where it starts in shown
	for _, edit := range wholeLines(shown, edits) {
		from := done + countLines(shown[offset:edit.Start])
		to := from + countLines(shown[edit.Start:edit.End])
		lines, err := rewrite(d.lines[from:to], splitLines(edit.Text), d.endingNear(from), markerIsText)
		if err != nil {
			return nil, err
		}
		edited.lines = append(append(edited.lines, d.lines[done:from]...), lines...)
		done, offset = to, edit.End
	}
	edited.lines = append(edited.lines, d.lines[done:]...)
	data := edited.bytes()
	return data, edited.checkStillHidden(data, redactor)
}

func countLines(s string) int {
	if s == "" {
		return 0
	}
	return strings.Count(s[:len(s)-1], "\n") + 1
}

// endingNear returns the line ending for new lines at the given index.
func (d *document) endingNear(index int) string {
	for i := min(index, len(d.lines)-1); i >= 0; i-- {
		if d.lines[i].ending != "" {
			return d.lines[i].ending
		}
	}
	return "\n"
}

// wholeLines widens edits to whole lines of text, and joins those that then meet.
func wholeLines(text string, edits []Edit) []Edit {
	var widened []Edit
	for len(edits) > 0 {
		start := strings.LastIndexByte(text[:edits[0].Start], '\n') + 1
		var replacement []byte
		done, end := start, start
		for first := true; len(edits) > 0 && (first || edits[0].Start < end || end == len(text)); first = false {
			replacement = append(append(replacement, text[done:edits[0].Start]...), edits[0].Text...)
			done, edits = edits[0].End, edits[1:]
			if endsLine(text[start:done]) && endsLine(replacement) {
				end = done
			} else if done >= end {
				end = lineEnd(text, done)
			}
		}
		widened = append(widened, Edit{start, end, string(replacement) + text[done:end]})
	}
	return widened
}

func endsLine[T string | []byte](s T) bool { return len(s) == 0 || s[len(s)-1] == '\n' }

// lineEnd returns the offset after the line that holds text[at].
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// rewrite returns the lines that replace old. Those at either end that the
// model has only repeated stay as they are stored.
func rewrite(old, lines []line, ending string, markerIsText bool) ([]line, error) {
	head, tail := 0, 0
	for head < min(len(old), len(lines)) && old[head].shown == lines[head].shown {
		head++
	}
	for head+tail < min(len(old), len(lines)) && old[len(old)-1-tail].shown == lines[len(lines)-1-tail].shown {
		tail++
	}
	dropped, changed := old[head:len(old)-tail], lines[head:len(lines)-tail]
	switch {
	case !markerIsText && slices.ContainsFunc(changed, func(l line) bool { return strings.Contains(l.shown, redact.Marker) }):
		return nil, errMarker
	case secretsLookAlike(dropped, slices.Concat(old[:head], old[len(old)-tail:])):
		return nil, errLookAlike
	}
	if err := restoreBytes(dropped, changed); err != nil {
		return nil, err
	}
	for i := range lines {
		at := min(i, len(old)-tail-1) // the old line that this one repeats, replaces or follows
		if i >= len(lines)-tail {
			at = i + len(old) - len(lines)
		}
		if at >= 0 && old[at].ending != "" {
			ending = old[at].ending
		}
		if lines[i].ending == "\n" {
			lines[i].ending = ending
		}
		if i < head || i >= len(lines)-tail {
			lines[i].stored, lines[i].secret = old[at].stored, old[at].secret
		}
	}
	return lines, nil
}
