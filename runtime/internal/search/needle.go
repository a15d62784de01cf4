package search

import (
	"bytes"
	"strings"
)

// A needle is a literal to look for. The scan leaps from one occurrence of its
// rarest byte to the next, which bytes.IndexByte does at the speed of memory.
type needle struct {
	text string
	fold bool // ASCII letters match in either case, and text is in lower case
	rare int  // the offset of the rarest byte
}

func newNeedle(text string, fold bool) needle {
	spelled := []byte(text)
	n := needle{fold: fold}
	for i := range spelled {
		if fold {
			spelled[i] = lower(spelled[i])
		}
		if rarity(spelled[i]) >= rarity(spelled[n.rare]) {
			n.rare = i
		}
	}
	n.text = string(spelled)
	return n
}

// commonBytes lists the bytes of source code, the most frequent first.
const commonBytes = " e\tt\nr0nia,soclu)(.d/pxfm1=\"_g2hA:vbSTy{}I3E4RC6O8MDPNL5kFw[]-7V9B*UGW;<>!&H\\Xz'+qYK#|%jZ`Q$J@?^~"

func rarity(c byte) int {
	if rank := strings.IndexByte(commonBytes, c); rank >= 0 {
		return rank
	}
	return len(commonBytes)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// starts reports whether text begins with the needle.
func (n needle) starts(text []byte) bool {
	if len(text) < len(n.text) {
		return false
	}
	for i := range len(n.text) {
		if c := text[i]; c != n.text[i] && (!n.fold || lower(c) != n.text[i]) {
			return false
		}
	}
	return true
}

// overlaps reports whether the needle, laid over s at some offset, agrees with
// it wherever both have a byte.
func (n needle) overlaps(s string) bool {
	for shift := 1 - len(n.text); shift < len(s); shift++ {
		first, end := max(0, -shift), min(len(n.text), len(s)-shift)
		if (needle{text: n.text[first:end], fold: n.fold}).starts([]byte(s[shift+first:])) {
			return true
		}
	}
	return false
}

// A cursor follows one needle, with its rarest byte in one case, through a text.
type cursor struct {
	needle
	key byte
	at  int // the last occurrence found, or the text's length
}

func (c *cursor) advance(text []byte, from int) {
	for at := from + c.rare; at < len(text); at++ {
		leap := bytes.IndexByte(text[at:], c.key)
		if leap < 0 {
			break
		}
		if at += leap; c.starts(text[at-c.rare:]) {
			c.at = at - c.rare
			return
		}
	}
	c.at = len(text)
}

// A finder finds a pattern's needles in one text. Each cursor passes over the
// text once, however many lines are asked for.
type finder struct {
	text    []byte
	cursors []cursor
}

func (p *Pattern) finder(text []byte) finder {
	f := finder{text: text, cursors: make([]cursor, 0, 2*len(p.needles))}
	for _, n := range p.needles {
		key := n.text[n.rare]
		f.cursors = append(f.cursors, cursor{n, key, -1})
		if n.fold && 'a' <= key && key <= 'z' {
			f.cursors = append(f.cursors, cursor{n, key - 'a' + 'A', -1})
		}
	}
	return f
}

// next returns the offset of the first needle at or after from, or the text's
// length. With no needles, any place may match.
func (f finder) next(from int) int {
	if len(f.cursors) == 0 {
		return from
	}
	first := len(f.text)
	for i := range f.cursors {
		c := &f.cursors[i]
		if c.at < from {
			c.advance(f.text, from)
		}
		first = min(first, c.at)
	}
	return first
}
