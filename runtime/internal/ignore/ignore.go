// Package ignore matches paths against .gitignore files as git does.
package ignore

import (
	"slices"
	"strings"
)

// Rules are the ignore files that govern one folder. They are immutable, and
// the zero value ignores nothing.
type Rules struct {
	// IgnoreCase is git's core.ignoreCase. Set it before adding files.
	IgnoreCase bool

	files []file // outermost first
}

type file struct {
	dir      string
	patterns []pattern
}

// With returns r and, overriding it, an ignore file with the given content.
// Its folder dir is empty for the repository's root, and else ends in a slash.
func (r Rules) With(dir string, content []byte) Rules {
	added := file{dir: r.spell(dir)}
	for line := range strings.Lines(r.spell(strings.TrimPrefix(string(content), "\ufeff"))) {
		if p, ok := parsePattern(line); ok {
			added.patterns = append(added.patterns, p)
		}
	}
	r.files = append(slices.Clip(r.files), added)
	return r
}

// Empty returns rules with r's settings and none of its files.
func (r Rules) Empty() Rules { return Rules{IgnoreCase: r.IgnoreCase} }

// Ignores reports whether the rules exclude path, which is relative to the
// repository's root. The caller has already asked about the folders above it.
func (r Rules) Ignores(path string, isDir bool) bool {
	if len(r.files) == 0 {
		return false
	}
	path = r.spell(path)
	name := path[strings.LastIndexByte(path, '/')+1:]
	for _, f := range slices.Backward(r.files) {
		below, governs := strings.CutPrefix(path, f.dir)
		if !governs {
			continue
		}
		for _, p := range slices.Backward(f.patterns) {
			if p.matches(below, name, isDir) {
				return !p.negated
			}
		}
	}
	return false
}

// spell gives each byte of s a rune of its own, because git matches bytes and
// doublestar matches runes.
func (r Rules) spell(s string) string {
	if !r.IgnoreCase && !strings.ContainsFunc(s, func(c rune) bool { return c > '\x7f' }) {
		return s
	}
	runes := make([]rune, len(s))
	for i, c := range []byte(s) {
		if r.IgnoreCase && 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		runes[i] = rune(c)
	}
	return string(runes)
}
