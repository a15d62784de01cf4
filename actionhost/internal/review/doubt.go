package review

import "slices"

// Doubtful moves the findings that are worth a verifying run to the front, and
// returns that part of findings.
func (b *Brief) Doubtful(findings []Finding) []Finding {
	var doubtful, settled []Finding
	for _, f := range findings {
		if slices.ContainsFunc(b.Earlier, func(e Entry) bool { return b.settles(e, f) }) {
			settled = append(settled, f)
		} else {
			doubtful = append(doubtful, f)
		}
	}
	copy(findings, slices.Concat(doubtful, settled))
	return findings[:len(doubtful)]
}

// settles reports whether f only repeats e. To judge it at every push would
// cost a run each time, and let one wrong verdict in many open a gate.
func (b *Brief) settles(e Entry, f Finding) bool {
	same := e.Code == f.Code && e.Side == f.Side && f.first() <= e.Line && e.Line <= f.Line
	untouched := e.trace == traceWhole && e.Priority.Reaches(f.Priority)
	return same && (e.Resolved || untouched && !b.Afresh)
}
