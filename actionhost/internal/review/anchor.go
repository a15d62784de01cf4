package review

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"a3s-action/internal/redact"
)

// minFragment is the shortest quote that is looked for inside longer lines.
const minFragment = 6

// locate finds the lines that a claim is about. Models copy text better than
// they count, so where the quote and the number disagree, the quote wins.
// file holds the lines after the change, if they are known.
func locate(c Claim, patch []line, file []string) Finding {
	if c.Side != Left {
		c.Side = Right
	}
	c.Line = max(c.Line, 0)
	if c.StartLine > c.Line {
		c.StartLine, c.Line = c.Line, c.StartLine
	}
	if c.StartLine <= 0 || c.StartLine == c.Line {
		c.StartLine = 0
	}
	f := Finding{Claim: c}
	flagged, found := flaggedLine(c, patch, file)
	if !found {
		f.Code = codeOf(c.Path, cmp.Or(keyLine(c.Quote), strconv.Itoa(c.Line)))
		return f
	}
	f.Code = codeOf(c.Path, flagged.text)

	n := flagged.number(c.Side)
	kept := c.first() <= n && n <= c.Line && n != 0 && flagged.side() == c.Side
	if !kept {
		f.Side, f.StartLine, f.Line = flagged.side(), 0, flagged.number(flagged.side())
	}
	if flagged.hunk == nil {
		return f
	}
	if !inOneHunk(patch, f.Claim) {
		kept, f.StartLine, f.Line = false, 0, flagged.number(f.Side)
	}
	f.Anchored, f.Near = true, nearOf(patch, slices.Index(patch, flagged))
	f.Replaces = c.Suggestion != "" && f.Side == Right && replaces(c, patch, flagged, kept)
	return f
}

// replaces reports whether a claim's suggestion surely stands for the lines
// that it ended up on. kept says that they are the ones that it named.
func replaces(c Claim, patch []line, flagged line, kept bool) bool {
	quoted := strings.Split(strings.TrimSpace(c.Quote), "\n")
	quotes := func(n int, quote string) bool {
		return slices.ContainsFunc(patch, func(l line) bool { return l.right == n && squeeze(l.text) == squeeze(quote) })
	}
	switch {
	case c.Quote == "":
		return kept
	case c.StartLine == 0: // a quote of more or less than the line may be what it replaces
		return len(quoted) == 1 && quotes(flagged.right, c.Quote)
	case len(quoted) == 1: // only a line at its end vouches for a range
		return kept && (quotes(c.StartLine, c.Quote) || quotes(c.Line, c.Quote))
	default:
		return kept && quotes(c.StartLine, quoted[0]) && quotes(c.Line, quoted[len(quoted)-1])
	}
}

func (c Claim) first() int { return cmp.Or(c.StartLine, c.Line) }

// flaggedLine returns the line that a claim quotes or, failing that, numbers.
// A line outside the patch has no hunk.
func flaggedLine(c Claim, patch []line, file []string) (line, bool) {
	candidates := withRestOfFile(patch, file)
	numbered := func(l line) bool { return l.number(c.Side) == c.Line && c.Line != 0 }
	named := func(l line) bool { n := l.number(c.Side); return n != 0 && c.first() <= n && n <= c.Line }
	quote := keyLine(c.Quote)
	equal := func(l line) bool { return quote != "" && squeeze(l.text) == quote }
	similar := func(l line) bool { return overlaps(squeeze(l.text), quote) }

	for _, matches := range []func(line) bool{
		func(l line) bool { return named(l) && equal(l) },
		func(l line) bool { return named(l) && similar(l) },
		func(l line) bool { return l.hunk != nil && l.side() == c.Side && equal(l) },
		func(l line) bool { return l.hunk != nil && equal(l) },
		equal,
		func(l line) bool { return l.hunk != nil && similar(l) },
		similar,
		numbered,
	} {
		if l, ok := nearest(candidates, c.Line, matches); ok {
			return l, true
		}
	}
	return line{}, false
}

// withRestOfFile adds the lines of a file that its patch does not show.
func withRestOfFile(patch []line, file []string) []line {
	inPatch := map[int]bool{}
	for _, l := range patch {
		inPatch[l.right] = true
	}
	lines := slices.Clone(patch)
	for i, text := range file {
		if !inPatch[i+1] {
			lines = append(lines, line{right: i + 1, text: text})
		}
	}
	return lines
}

// nearest returns the matching line whose number is closest to n.
func nearest(lines []line, n int, matches func(line) bool) (best line, found bool) {
	for _, l := range lines {
		if matches(l) && (!found || distance(l.number(l.side()), n) < distance(best.number(best.side()), n)) {
			best, found = l, true
		}
	}
	return best, found
}

func distance(a, b int) int { return max(a-b, b-a) }

// overlaps forgives a quote that is part of a line, that keeps the line's
// number or sign, or that has a secret redacted.
func overlaps(text, quote string) bool {
	quote, _, _ = strings.Cut(quote, redact.Marker)
	if len(quote) < minFragment {
		return false
	}
	return strings.Contains(text, quote) || text == strings.TrimLeft(quote, "0123456789+- ") && text != ""
}

// keyLine returns the line of a quote that says most: its longest.
func keyLine(quote string) string {
	key := ""
	for l := range strings.Lines(quote) {
		if l = squeeze(l); len(l) > len(key) {
			key = l
		}
	}
	return key
}

// squeeze lets a line keep its identity when it is indented or realigned.
func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

func codeOf(path, text string) string { return shortHash(path, squeeze(text)) }

// nearOf hashes the lines before and after patch[i], on its side of its hunk.
func nearOf(patch []line, i int) string {
	neighbour := func(step int) string {
		for j := i + step; 0 <= j && j < len(patch) && patch[j].hunk == patch[i].hunk; j += step {
			if patch[j].number(patch[i].side()) != 0 {
				return squeeze(patch[j].text)
			}
		}
		return ""
	}
	return shortHash(neighbour(-1), neighbour(+1))
}

// inOneHunk reports whether GitHub takes a comment on a claim's lines.
func inOneHunk(patch []line, c Claim) bool {
	at := func(n int) int {
		return slices.IndexFunc(patch, func(l line) bool { return l.side() == c.Side && l.number(c.Side) == n })
	}
	first, last := at(c.first()), at(c.Line)
	return first >= 0 && last >= 0 && c.StartLine < c.Line && patch[first].hunk == patch[last].hunk
}

// Inline reports whether a finding can be an inline comment. One bad anchor
// fails a whole review, so this trusts nothing but GitHub's own patch.
func (c Change) Inline(f Finding) bool {
	return f.Anchored && !c[f.Path].LocalPatch && inOneHunk(c.lines(f.Path), f.Claim)
}

// Span returns a finding's first and last line in the file after the change.
// Removed lines are placed where they used to be.
func (c Change) Span(f Finding) (first, last int) {
	if f.Side != Left {
		return max(f.first(), 1), max(f.Line, 1)
	}
	at := 1
	for _, l := range c.lines(f.Path) {
		at = max(at, l.right, int(l.hunk.NewPosition))
		if l.left >= f.Line {
			break
		}
	}
	return at, at
}
