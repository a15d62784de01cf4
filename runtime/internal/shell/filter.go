package shell

import (
	"crypto/rand"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"a3s-action/internal/redact"
	"a3s-action/internal/text"
)

// maxSequenceBytes bounds the unfinished control sequence that is held back.
const maxSequenceBytes = 4 << 10

// A filter takes control sequences and secrets out of a command's output before
// it is stored, wherever the writes divide them.
type filter struct {
	// mark is a control sequence that no command can guess. Once it has passed,
	// marked is closed and everything before it is stored.
	mark    string
	marked  chan struct{}
	release func() // closes marked

	mu         sync.Mutex
	redactor   *redact.Redactor
	out        io.WriteCloser
	unfinished string   // the start of a control sequence or of a character
	inputs     []string // secret ones, which may be too short for the redactor
	held       string   // what may be the start of one of them
}

func newFilter(redactor *redact.Redactor, out io.Writer) *filter {
	f := &filter{mark: "\x1b]" + rand.Text() + "\a", marked: make(chan struct{}), redactor: redactor, out: redactor.Writer(out)}
	f.release = sync.OnceFunc(func() { close(f.marked) })
	return f
}

// hide keeps a secret input out of the output from now on.
func (f *filter) hide(secret string) {
	if secret = strings.TrimSpace(text.StripControl(secret)); secret == "" {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.inputs = append(f.inputs, secret)
	f.redactor.Add(secret)
}

func (f *filter) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	raw := f.unfinished + string(p)
	if before, after, found := strings.Cut(raw, f.mark); found {
		if err := f.pass(before, true); err != nil {
			return 0, err
		}
		f.release()
		raw = after
	}
	end := finished(raw)
	f.unfinished = raw[end:]
	return len(p), f.pass(raw[:end], false)
}

// flush stores what is held back.
func (f *filter) flush() {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.pass(f.unfinished, true) // the writers are gone, so there is nothing to stop
	f.release()
}

func (f *filter) pass(raw string, final bool) error {
	clean := f.held + text.StripControl(raw)
	f.held = ""
	if len(f.inputs) > 0 {
		clean, f.held = f.withoutInputs(clean, final)
	}
	if _, err := io.WriteString(f.out, clean); err != nil || !final {
		return err
	}
	return f.out.Close()
}

// withoutInputs replaces the secret inputs in s, and splits off an end that may
// be the start of one.
func (f *filter) withoutInputs(s string, final bool) (clean, held string) {
	var out strings.Builder
	for covered, i := 0, 0; i < len(s); i++ {
		start := covered <= i
		for _, secret := range f.inputs {
			if strings.HasPrefix(s[i:], secret) {
				covered = max(covered, i+len(secret))
			} else if start && !final && strings.HasPrefix(secret, s[i:]) {
				return out.String(), s[i:]
			}
		}
		if covered <= i {
			out.WriteByte(s[i])
		} else if start {
			out.WriteString(redact.Marker)
		}
	}
	return out.String(), ""
}

var unfinishedSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\n]*\x1b?|[ -/]*)$`)
})

// finished returns the length of raw without an unfinished control sequence or
// character at its end.
func finished(raw string) int {
	from := max(0, len(raw)-maxSequenceBytes)
	if strings.Contains(raw[from:], "\x1b") {
		if span := unfinishedSequence().FindStringIndex(raw[from:]); span != nil {
			return from + span[0]
		}
	}
	for i := len(raw) - 1; i >= max(0, len(raw)-utf8.UTFMax+1); i-- {
		if utf8.RuneStart(raw[i]) && !utf8.FullRuneInString(raw[i:]) {
			return i
		}
	}
	return len(raw)
}
