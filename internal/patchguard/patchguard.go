// Package patchguard decides whether a patch may be handed out. A patch must
// stay exact, so it can't be redacted like other output.
package patchguard

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"a3s-action/internal/redact"
	"a3s-action/internal/text"
)

// MaxBytes is the size of the largest patch, and of a binary file in one.
const MaxBytes = 256 << 20

// Check returns an error that names the first file to which patch would add a
// secret. An edit beside a secret that the file already held adds none.
func Check(patch []byte, redactor *redact.Redactor) error {
	files, preamble, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil || preamble != "" {
		return fmt.Errorf("it cannot be checked for secrets: %w", cmp.Or(err, errors.New("it is not a diff")))
	}
	for _, file := range files {
		if addsSecret(file, redactor) {
			return fmt.Errorf("it would add a secret to %q", redactor.String(file.NewName))
		}
	}
	return nil
}

func addsSecret(file *gitdiff.File, redactor *redact.Redactor) bool {
	if file.NewName != file.OldName && redactor.Finds(file.NewName) {
		return true
	}
	if file.BinaryFragment != nil {
		data, err := text.ReadLimited(file.BinaryFragment.Data(), MaxBytes)
		return err != nil || redactor.Finds(string(data))
	}
	var added, removed strings.Builder
	for _, fragment := range file.TextFragments {
		for _, line := range fragment.Lines {
			switch line.Op {
			case gitdiff.OpAdd:
				added.WriteString(line.Line)
			case gitdiff.OpDelete:
				removed.WriteString(line.Line)
			}
		}
	}
	redacted := strings.Split(redactor.String(added.String()), "\n") // line for line
	for i, line := range strings.Split(added.String(), "\n") {
		if line != redacted[i] && !strings.Contains(removed.String(), secretPart(line, redacted[i])) {
			return true
		}
	}
	return false
}

// secretPart returns line from the start of its first secret to the end of its last.
func secretPart(line, redacted string) string {
	before := strings.Index(redacted, redact.Marker)
	after := len(redacted) - strings.LastIndex(redacted, redact.Marker) - len(redact.Marker)
	return line[before : len(line)-after]
}
