package review

import (
	"slices"
	"strconv"
	"strings"

	"a3s-action/internal/text"
)

// A Standing is where a pull request stands after a review.
type Standing struct {
	Record Record // to be stored for the next push
	// New holds the findings that were never reported, gravest first.
	New []Keyed
	// Earlier holds those that were, and are open.
	Earlier []Entry
	// Closed counts the findings that this review has closed.
	Closed int
}

// A Keyed is a finding with the key of its [Entry].
type Keyed struct {
	Finding
	Key string
}

// Reaching counts the open findings, new or not, that are as grave as limit.
func (s Standing) Reaching(limit Priority) int {
	n := 0
	for _, e := range s.Record.Open() {
		if e.Priority.Reaches(limit) {
			n++
		}
	}
	return n
}

// Follow returns the record with its findings moved along with their code.
// Those whose file has left the change close, and those whose code has come
// back open again, until a review says otherwise.
func (r Record) Follow(change Change) *Record {
	r.Entries = slices.Clone(r.Entries)
	changed := func(file string) bool { _, ok := change[file]; return ok }
	for i := range r.Entries {
		e := &r.Entries[i]
		if !changed(e.Path) && !slices.ContainsFunc(e.Via, changed) {
			e.Closed = gone
			continue
		}
		patch := change.lines(e.Path)
		if l, ok := e.find(patch); ok {
			e.Line = l.number(l.side())
		}
		switch there := e.Near == "" || e.untouched(patch); {
		case there && e.Closed == gone:
			e.Closed = ""
		case !there && e.Closed == cleared:
			e.Closed = gone
		}
	}
	return &r
}

// find returns the line of a patch that the finding is most likely about.
func (e Entry) find(patch []line) (line, bool) {
	if l, ok := nearest(e.twins(patch, true), e.Line, func(line) bool { return true }); ok {
		return l, true
	}
	return nearest(e.twins(patch, false), e.Line, func(line) bool { return true })
}

// untouched reports whether a patch has the finding's line, neighbours and all.
func (e Entry) untouched(patch []line) bool { return len(e.twins(patch, true)) > 0 }

// twins returns the lines that have the finding's code and, if asked, its
// neighbours too.
func (e Entry) twins(patch []line, neighbours bool) []line {
	var lines []line
	for i, l := range patch {
		if codeOf(e.Path, l.text) == e.Code && (!neighbours || nearOf(patch, i) == e.Near) {
			lines = append(lines, l)
		}
	}
	return lines
}

// Settle compares a result with the latest record, which may be newer than the
// one that the review started from. If so, a file that the result took for
// reviewed may no longer count as such, and the result is corrected.
func Settle(latest Record, result *Result, change Change) Standing {
	known := latest.Under(result.Settings)
	for _, file := range result.Files.In(Unchanged) {
		if !known.holds(result.Files[file].Digest) {
			result.Files.Set(file, Unreviewed, "another run replaced the record of its review")
		}
	}

	entries := latest.Follow(change).Entries
	fresh, found := recognise(entries, result.Findings, change)
	reviewed := func(file string) bool { return result.Files[file].State == Reviewed }
	var s Standing
	for i := range entries {
		e := &entries[i]
		if e.Closed == "" && !found[i] && (reviewed(e.Path) || slices.ContainsFunc(e.Via, reviewed)) {
			e.Closed = gone
			if e.Near == "" || e.untouched(change.lines(e.Path)) {
				e.Closed = cleared
			}
		}
		if e.open() {
			s.Earlier = append(s.Earlier, *e)
		} else if latest.Entries[i].open() {
			s.Closed++
		}
	}
	for _, f := range fresh {
		key := shortHash(result.Name, result.Head, f.Code, strconv.Itoa(f.Line))
		s.New = append(s.New, Keyed{f, key})
		entries = append(entries, entryOf(f, key))
	}
	s.Record = Record{Name: result.Name, Head: result.Head, Settings: result.Settings, Entries: entries}
	s.Record.markFiles(result.Files)
	return s
}

func entryOf(f Finding, key string) Entry {
	return Entry{
		Identity: f.Identity, Key: key, Path: f.Path, Line: f.Line,
		Priority: f.Priority, Title: text.OneLine(f.Title, entryTitleBytes),
	}
}

func (r *Record) markFiles(files Coverage) {
	var marks []string
	for _, status := range files {
		if status.State == Reviewed || status.State == Unchanged {
			marks = append(marks, r.mark(status.Digest))
		}
	}
	slices.Sort(marks)
	r.Marks = strings.Join(marks, "")
}

// recognise pairs findings with entries, one to one and the surest pairs
// first, and brings those entries up to date. It returns the findings that are
// left, and the indexes of the entries that were found again.
func recognise(entries []Entry, findings []Finding, change Change) (fresh []Finding, found map[int]bool) {
	fresh = slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Refuted })
	found = map[int]bool{}
	for _, same := range []func(Entry, Finding) bool{
		func(e Entry, f Finding) bool { return e.Code == f.Code && e.Near == f.Near && e.Line == f.Line },
		func(e Entry, f Finding) bool { return e.Code == f.Code && e.Near == f.Near },
		// The lines around it have changed; if they had not, this would be an
		// equal line elsewhere in the file.
		func(e Entry, f Finding) bool { return e.Code == f.Code && !e.untouched(change.lines(e.Path)) },
		// The model has flagged a range this time, around the same line.
		func(e Entry, f Finding) bool {
			if e.Path != f.Path || f.StartLine == 0 || e.Closed != "" {
				return false
			}
			l, ok := e.find(change.lines(e.Path))
			return ok && f.StartLine <= l.number(f.Side) && l.number(f.Side) <= f.Line
		},
	} {
		fresh = slices.DeleteFunc(fresh, func(f Finding) bool {
			for i, e := range entries {
				if !found[i] && same(e, f) {
					found[i], entries[i] = true, entryOf(f, e.Key)
					entries[i].Resolved = e.Resolved
					return true
				}
			}
			return false
		})
	}
	return fresh, found
}
