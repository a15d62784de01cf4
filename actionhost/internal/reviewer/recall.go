package reviewer

import (
	"context"
	"slices"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/review"
	"a3s-action/actionhost/internal/task"
)

// A memory is our last review of a pull request under the step's review-name.
// The zero memory is that of a change that was never reviewed.
type memory struct {
	review forge.Review
	record review.Record
}

func recall(ctx context.Context, s *task.Step, number int) (memory, error) {
	if number == 0 {
		return memory{}, nil
	}
	reviews, err := s.Forge.Reviews(ctx, number)
	if err != nil {
		return memory{}, err
	}
	for _, r := range slices.Backward(reviews) {
		if !r.Ours {
			continue
		}
		if record, ok := review.ParseRecord(r.Body, s.Inputs.Review.Name); ok {
			noteResolved(ctx, s, number, &record)
			return memory{r, record}, nil
		}
	}
	return memory{}, nil
}

// noteResolved notes which findings' threads are resolved. Only someone with
// write access counts, because GitHub lets a pull request's author resolve any
// thread. What can't be looked up stays as it was recorded.
func noteResolved(ctx context.Context, s *task.Step, number int, record *review.Record) {
	if len(record.Entries) == 0 {
		return
	}
	threads, err := s.Forge.Threads(ctx, number)
	if err != nil {
		s.Log.Warnf("Resolved threads are not taken into account: %v", err)
		return
	}
	for _, thread := range threads {
		first := thread.Comments[0]
		entry := record.EntryOf(first.Body)
		switch {
		case entry == nil || !first.Ours:
		case !thread.Resolved:
			entry.Resolved = false
		case !entry.Resolved && thread.ResolvedBy != "":
			if entry.Resolved, err = s.Forge.CanWrite(ctx, thread.ResolvedBy); err != nil {
				s.Log.Warnf("A thread that %s resolved stays open: %v", thread.ResolvedBy, err)
			}
		}
	}
}
