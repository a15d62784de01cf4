package workspace

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"a3s-action/internal/redact"
)

// A model can't see secrets or invalid bytes. The checks here keep its edits
// from losing them by accident, and from uncovering them on purpose.

var (
	errMarker = errors.New(redact.Marker + " only stands for a hidden value, and can't be written. " +
		"Leave the lines that hold it as they are, and change those above and below with separate edits; or remove the value")
	errLookAlike = errors.New("several redacted lines look the same, so it is unclear which should go. " +
		"Remove it with an edit that quotes only that one")
)

func isSecret(l line) bool { return l.secret }

func secretsLookAlike(dropped, kept []line) bool {
	looks := map[string]bool{}
	for _, l := range dropped {
		if l.secret {
			looks[l.shown] = true
		}
	}
	return slices.ContainsFunc(kept, func(l line) bool { return looks[l.shown] })
}

// restoreBytes gives each U+FFFD in lines back the byte of old that it stands for.
func restoreBytes(old, lines []line) error {
	const unknown = string(utf8.RuneError)
	var originals []string
	for _, l := range old {
		for at, r := range l.stored {
			if r == utf8.RuneError {
				_, size := utf8.DecodeRuneInString(l.stored[at:])
				originals = append(originals, l.stored[at:at+size])
			}
		}
	}
	wanted := 0
	for _, l := range lines {
		wanted += strings.Count(l.shown, unknown)
	}
	if wanted == 0 || !slices.ContainsFunc(originals, func(s string) bool { return s != unknown }) {
		return nil
	}
	if wanted != len(originals) {
		return errors.New("each " + unknown + " stands for a byte that is not UTF-8. Keep all of them in the lines that you change, or none")
	}
	for i, l := range lines {
		parts := strings.Split(l.shown, unknown)
		for j := range len(parts) - 1 {
			parts[j], originals = parts[j]+originals[0], originals[1:]
		}
		lines[i].stored = strings.Join(parts, "")
	}
	return nil
}

// checkStillHidden refuses an edit that keeps a secret but removes what marks
// it as one, such as the header above a private key.
func (d *document) checkStillHidden(data []byte, redactor *redact.Redactor) error {
	if !slices.ContainsFunc(d.lines, isSecret) {
		return nil
	}
	reread, err := parseDocument(data, redactor)
	if err != nil || !slices.EqualFunc(d.lines, reread.lines, func(kept, now line) bool { return !kept.secret || kept.shown == now.shown }) {
		return errors.New("the change would uncover a redacted secret. Leave the lines round it as they are, or remove all of it")
	}
	return nil
}
