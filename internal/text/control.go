package text

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// escapeSequence matches ECMA-48's control sequences, its control strings
// (titles, hyperlinks, the clipboard), and its short escapes.
var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])`)
})

// StripControl removes terminal control sequences, and every control character
// but the newline and the tab. Invalid bytes become U+FFFD.
func StripControl(s string) string {
	if strings.Contains(s, "\x1b") {
		s = escapeSequence().ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// OneLine makes s fit for one line of a log or a list: nothing in it can move
// the cursor, break the line or reorder it. What exceeds maxBytes gives way to
// an ellipsis.
func OneLine(s string, maxBytes int) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, s)
	s = strings.TrimSpace(StripControl(s))
	if len(s) <= maxBytes {
		return s
	}
	const ellipsis = "…"
	s, _ = Truncate(s, maxBytes-len(ellipsis))
	return s + ellipsis
}
