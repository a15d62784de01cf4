package review

import (
	"errors"
	"math"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"a3s-action/actionhost/internal/forge"
)

// A Change holds the files under review by their path in the repository.
type Change map[string]forge.File

// lines returns the patch of the file at path, or nothing if it has none.
func (c Change) lines(path string) []line {
	lines, _ := parsePatch(c[path].Patch) // Triage names the files that don't parse
	return lines
}

// A Side is the version of a file that a line number counts in.
type Side string

// The sides, by GitHub's names.
const (
	Left  Side = "LEFT"  // before the change
	Right Side = "RIGHT" // after it
)

// A line is one line of a patch.
type line struct {
	hunk        *gitdiff.TextFragment
	op          gitdiff.LineOp
	left, right int // 0 on the side that lacks the line
	text        string
}

// number returns the line's number on a side, or 0 if it is not there.
func (l line) number(side Side) int {
	if side == Left {
		return l.left
	}
	return l.right
}

// side returns the side on which GitHub takes a comment about the line.
func (l line) side() Side {
	if l.op == gitdiff.OpDelete {
		return Left
	}
	return Right
}

// parsePatch numbers the lines of a patch in GitHub's form: hunks, with no
// file header. A parsed patch takes several times the memory of its text, so
// callers parse when they need to and keep nothing.
func parsePatch(patch string) ([]line, error) {
	if patch == "" {
		return nil, nil
	}
	files, _, err := gitdiff.Parse(strings.NewReader("--- a\n+++ a\n" + strings.TrimSuffix(patch, "\n") + "\n"))
	if err != nil {
		return nil, err
	}
	if len(files) != 1 || len(files[0].TextFragments) == 0 {
		return nil, errors.New("not the hunks of one file")
	}
	lines := make([]line, 0, strings.Count(patch, "\n"))
	for _, hunk := range files[0].TextFragments {
		if !isRange(hunk.OldPosition, hunk.OldLines) || !isRange(hunk.NewPosition, hunk.NewLines) {
			return nil, errors.New("a hunk lies outside any file")
		}
		left, right := int(hunk.OldPosition), int(hunk.NewPosition)
		for _, raw := range hunk.Lines {
			l := line{hunk: hunk, op: raw.Op, text: strings.TrimRight(raw.Line, "\r\n")}
			if raw.Old() {
				l.left = left
				left++
			}
			if raw.New() {
				l.right = right
				right++
			}
			lines = append(lines, l)
		}
	}
	return lines, nil
}

// isRange reports whether a file could have these lines. Only an empty range
// starts at 0.
func isRange(start, count int64) bool {
	return count >= 0 && start >= min(count, 1) && start < math.MaxInt32-count
}

// digest names a file's change. It leaves out the hunks' headers, so a rebase
// that only moves the change keeps it. It takes in their context, so moving a
// line past its neighbours does not.
func digest(f forge.File) string {
	var body strings.Builder
	for l := range strings.Lines(strings.TrimSuffix(f.Patch, "\n")) {
		if strings.HasPrefix(l, "@@") {
			l = "@@\n"
		}
		body.WriteString(l)
	}
	return longHash(f.Path, f.PreviousPath, body.String())
}

// Before undoes a change: given a reader of the files as they are after it,
// it returns a reader of the files as they were. It stands in for the base
// commit when all that there is of the change is a diff.
func Before(files []forge.File, after ReadFunc) ReadFunc {
	c := Change{}
	for _, f := range files {
		c[f.Path] = f
	}
	return func(path string) ([]byte, error) {
		content, err := after(path)
		if _, changed := c[path]; err != nil || !changed {
			return content, err
		}
		return undo(c.lines(path), splitLines(content))
	}
}

func undo(patch []line, after []string) ([]byte, error) {
	mismatch := errors.New("the file is not what the diff leaves")
	if len(patch) == 0 {
		return nil, mismatch
	}
	var before []string
	next := 0 // the first line of after that is not yet accounted for
	for _, l := range patch {
		if start := int(l.hunk.NewPosition) - 1; start > next && start <= len(after) {
			before, next = append(before, after[next:start]...), start
		}
		if l.right != 0 {
			if next >= len(after) || after[next] != l.text {
				return nil, mismatch
			}
			next++
		}
		if l.left != 0 {
			before = append(before, l.text)
		}
	}
	return []byte(strings.Join(append(before, after[next:]...), "\n")), nil
}

func splitLines(content []byte) []string {
	var lines []string
	for l := range strings.Lines(string(content)) {
		lines = append(lines, strings.TrimRight(l, "\r\n"))
	}
	return lines
}
