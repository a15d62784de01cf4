package text

import "unicode/utf8"

// Truncate returns the longest prefix of s that has at most maxBytes bytes and
// splits no character, and reports whether anything was cut.
func Truncate(s string, maxBytes int) (string, bool) {
	if len(s) <= maxBytes {
		return s, false
	}
	end := max(maxBytes, 0)
	for end > 0 && end > maxBytes-utf8.UTFMax+1 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end], true
}

// Tail returns the longest suffix of s that has at most maxBytes bytes and
// splits no character.
func Tail(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	cut := len(s) - max(maxBytes, 0)
	start := cut
	for start < len(s) && start < cut+utf8.UTFMax-1 && !utf8.RuneStart(s[start]) {
		start++
	}
	return s[start:]
}
