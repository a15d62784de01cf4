package search

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxNeedles bounds the passes over a text.
const maxNeedles = 64

// required returns needles of which every match of re holds one, or nil.
func required(re *syntax.Regexp) []needle {
	switch re.Op {
	case syntax.OpLiteral:
		return literalNeedles(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return required(re.Sub[0])
		}
	case syntax.OpConcat:
		var best []needle
		for _, part := range re.Sub {
			best = better(best, required(part))
		}
		return best
	case syntax.OpAlternate:
		var all []needle
		for _, branch := range re.Sub {
			needles := required(branch)
			if all = append(all, needles...); needles == nil || len(all) > maxNeedles {
				return nil
			}
		}
		return all
	}
	return nil
}

// literalNeedles returns needles for the best stretch of a literal that can be
// compared as bytes. U+FFFD can't, because it also matches invalid bytes; nor
// can a letter outside ASCII in any case.
func literalNeedles(runes []rune, fold bool) []needle {
	var best []needle
	start := 0
	for i, r := range runes {
		invalid := r == utf8.RuneError || !utf8.ValidRune(r)
		if !invalid && (!fold || r < utf8.RuneSelf || unicode.SimpleFold(r) == r) {
			continue
		}
		best, start = better(best, stretchNeedles(runes[start:i], fold)), i+1
		if !invalid {
			best = better(best, append(otherCases(r), newNeedle(string(r), false)))
		}
	}
	return better(best, stretchNeedles(runes[start:], fold))
}

func stretchNeedles(runes []rune, fold bool) []needle {
	if len(runes) == 0 {
		return nil
	}
	needles := []needle{newNeedle(string(runes), fold)}
	// Two letters of ASCII have a third form: the Kelvin sign and the long s.
	for letter, third := range map[rune]string{'K': "\u212a", 'S': "\u017f"} {
		if fold && slices.ContainsFunc(runes, func(r rune) bool { return unicode.ToUpper(r) == letter }) {
			needles = append(needles, newNeedle(third, false))
		}
	}
	return needles
}

func otherCases(r rune) []needle {
	var needles []needle
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		needles = append(needles, newNeedle(string(other), false))
	}
	return needles
}

// better returns the set that is likely to occur less often.
func better(a, b []needle) []needle {
	if a == nil || b != nil && likelihood(b) < likelihood(a) {
		return b
	}
	return a
}

func likelihood(needles []needle) float64 {
	sum := 0.0
	for _, n := range needles {
		if n.text == "\u212a" || n.text == "\u017f" {
			continue // next to never
		}
		chance := 1.0
		for _, c := range []byte(n.text) {
			chance /= float64(2 + rarity(c))
		}
		sum += chance
	}
	return sum
}
