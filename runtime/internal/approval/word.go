package approval

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A certainty says how much of a word is known before the shell runs.
type certainty int

const (
	literal certainty = iota
	glob              // literal, but for *
	unknown           // any number of words, with any text
)

// A word is one argument, with its quoting removed and its expansions as they
// were written.
type word struct {
	text      string
	certainty certainty
	// private marks a word that expands a variable, which may hold a secret.
	private bool
}

func (w word) known() bool { return w.certainty == literal }

// A command is a program's name and its arguments. It is never empty.
type command []word

func (c command) String() string {
	texts := make([]string, len(c))
	for i, w := range c {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// known returns the words before the first one that is not literal.
func (c command) known() command {
	if i := slices.IndexFunc(c, func(w word) bool { return !w.known() }); i >= 0 {
		return c[:i]
	}
	return c
}

// program returns the program's name without folder, letter case or ".exe":
// some system or other ignores each of them.
func program(name string) string {
	name = strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
	return strings.TrimSuffix(path.Base(name), ".exe")
}

// installed returns a name without its folder if that is one of the system's.
// So /bin/ls is ls, and ./ls is not.
func installed(name string) string {
	switch dir, base := path.Split(name); dir {
	case "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/opt/homebrew/bin/":
		return base
	}
	return name
}

// readWord works out what the shell will make of w, a node of source.
func readWord(source string, w *syntax.Word) word {
	if w.Lit() == "[" {
		return word{text: "["} // the command, not a pattern
	}
	r := wordReader{source: source}
	if expandsBraces(w) {
		r.certainty = unknown
	}
	r.read(w.Parts, false)
	r.text = r.out.String()
	if r.certainty == glob && strings.Count(r.text, "*") != r.stars {
		r.certainty = unknown // a quoted * would pass for a wildcard
	}
	return r.word
}

// expandsBraces tells {a,b} and {1..3} from find's {} and git's @{u}.
func expandsBraces(w *syntax.Word) bool {
	var unquoted strings.Builder
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			unquoted.WriteString(lit.Value)
		}
	}
	_, inside, _ := strings.Cut(unquoted.String(), "{")
	inside = inside[:max(0, strings.LastIndexByte(inside, '}'))]
	return strings.Contains(inside, ",") || strings.Contains(inside, "..")
}

type wordReader struct {
	word
	source string
	out    strings.Builder
	stars  int
}

// sourceOf returns n as it was written. The parser's offsets are only close
// inside nested backquotes, so they are clamped.
func sourceOf(source string, n syntax.Node) string {
	end := min(int(n.End().Offset()), len(source))
	return source[min(int(n.Pos().Offset()), end):end]
}

func (r *wordReader) read(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			r.readLiteral(part.Value, quoted)
		case *syntax.SglQuoted:
			if part.Dollar && strings.Contains(part.Value, `\`) {
				r.certainty = unknown // shells differ in the escapes that they take
			}
			r.out.WriteString(part.Value)
		case *syntax.DblQuoted:
			if part.Dollar {
				r.certainty = unknown // translated by a message catalogue
			}
			r.read(part.Parts, true)
		default:
			r.certainty = unknown
			r.private = r.private || expandsPrivate(part)
			r.out.WriteString(sourceOf(r.source, part))
		}
	}
}

func (r *wordReader) readLiteral(s string, quoted bool) {
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("$`\"\\", s[i+1]) >= 0):
			i++
		case quoted:
		case c == '*':
			r.certainty = max(r.certainty, glob)
			r.stars++
		case c == '?' || c == '[':
			r.certainty = unknown
		case c == '~' && (r.out.Len() == 0 || i > 0 && (s[i-1] == '=' || s[i-1] == ':')):
			r.certainty = unknown
		}
		r.out.WriteByte(s[i])
	}
}

// expandsPrivate reports whether part expands a variable that is not known to
// be harmless.
func expandsPrivate(part syntax.WordPart) bool {
	p, ok := part.(*syntax.ParamExp)
	if !ok {
		return false
	}
	plain := p.Param != nil && p.Exp == nil && p.Repl == nil
	return !plain || !slices.Contains([]string{"?", "HOME", "PATH", "PWD", "SHELL", "USER"}, p.Param.Value)
}

// hidesCode reports whether text would run a command if the shell evaluated it
// once more, as bash does with array subscripts and prompt strings.
func hidesCode(text string) bool {
	return strings.Contains(text, "$(") || strings.Contains(text, "`")
}
