// Package markdown makes untrusted Markdown safe to post, and posted Markdown
// safe to quote.
//
// Both parse the text and write it out again from the tree, in a small and
// unambiguous subset. What GitHub's parser then sees is what ours understood,
// however the original was spelled.
package markdown

import (
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"

	"a3s-action/internal/text"
)

var gfm = sync.OnceValue(func() parser.Parser {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList)).Parser()
})

// Filter returns md with nothing that loads a URL, hides text or notifies a
// person. Images give way to their descriptions, and raw HTML is shown as text.
// Mentions, and links that leave the repository at repoURL, are shown as code.
// Code stays exact.
func Filter(md, repoURL string) string {
	if tooKnotted(md) {
		return Fence("", md)
	}
	return rewrite(md, style{inert: true, repoURL: strings.TrimSuffix(repoURL, "/")})
}

// Visible returns md without what a person who reads it on GitHub can't see:
// comments, attributes, link titles and definitions, links with no text,
// descriptions of images, and invisible characters.
func Visible(md string) string {
	md = strings.Map(dropInvisible, text.StripControl(unifyLineEnds(md)))
	if tooKnotted(md) {
		return "[left out: too much markup to tell what a reader sees]"
	}
	return rewrite(md, style{})
}

// Escape returns s as one line of Markdown that shows just s.
func Escape(s string) string {
	out := inlineWriter{style: style{inert: true}}
	out.pending.WriteString(text.OneLine(s, len(s)*3))
	return out.finish()
}

func rewrite(md string, s style) string {
	source := []byte(strings.ToValidUTF8(unifyLineEnds(md), "\uFFFD"))
	w := blockWriter{style: s, source: source}
	out := w.children(gfm().Parse(gmtext.NewReader(source)), 0, false)
	if out != "" && strings.HasSuffix(md, "\n") {
		out += "\n"
	}
	return out
}

// A style says how a tree is written out.
type style struct {
	inert   bool // for posting; otherwise, for a model to read
	repoURL string
}

// unifyLineEnds matters because GitHub ends a line at a lone CR, and our parser
// does not.
func unifyLineEnds(md string) string {
	return strings.ReplaceAll(strings.ReplaceAll(md, "\r\n", "\n"), "\r", "\n")
}

// tooKnotted reports whether parsing md could take too long: the parser's time
// grows with the square of the markup in one paragraph.
func tooKnotted(md string) bool {
	const maxWork = 1 << 30
	work, marks, size := 0, 0, 0
	for line := range strings.Lines(unifyLineEnds(md)) {
		if strings.Trim(line, " \t\n") == "" {
			marks, size = 0, 0
		}
		work -= marks * size
		for _, mark := range "[]<>*_~`" {
			marks += strings.Count(line, string(mark))
		}
		marks += len(line) - len(strings.TrimLeft(line, "-+.)0123456789 \t")) // nested lists
		size += len(line)
		if work += marks * size; work > maxWork {
			return true
		}
	}
	return false
}

// dropInvisible is a mapping for strings.Map.
func dropInvisible(r rune) rune {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
		return -1
	}
	return r
}
