package forge

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

// MaxBodyChars is the length of the longest review or comment that GitHub takes.
const MaxBodyChars = 65536

const statePending = "PENDING"

// A Review is a submitted review.
type Review struct {
	ID       int64
	Author   string
	Body     string
	CommitID string
	URL      string
	Ours     bool // written with this token's identity, whatever its body claims
}

// A Draft is a review to post. It is always posted as a comment, never as an
// approval or a request for changes.
type Draft struct {
	CommitID string // the head that was reviewed
	Body     string
	Comments []DraftComment
}

// A DraftComment is an inline comment. Its lines must lie in one hunk.
type DraftComment struct {
	Path      string
	Body      string
	Side      string // LEFT for deleted lines; RIGHT, the default, for others
	Line      int    // the last line
	StartLine int    // the first, if there are several
}

// Reviews returns a pull request's submitted reviews, oldest first.
func (c *Client) Reviews(ctx context.Context, number int) ([]Review, error) {
	listed, err := allPages(ctx, func(ctx context.Context, page *github.ListOptions) ([]*github.PullRequestReview, *github.Response, error) {
		return c.rest.PullRequests.ListReviews(ctx, c.owner, c.name, number, page)
	})
	if err != nil {
		return nil, readPulls.explain(err, "list the reviews of pull request #%d", number)
	}
	var reviews []Review
	for _, r := range listed {
		if r.GetState() == statePending {
			continue
		}
		self, err := c.identity(ctx)
		if err != nil {
			return nil, err
		}
		reviews = append(reviews, newReview(r, sameName(r.GetUser().GetLogin(), self)))
	}
	return reviews, nil
}

// CreateReview posts a review, once. GitHub may store a review and still answer
// 502, so after such a failure we look for it before trying again.
func (c *Client) CreateReview(ctx context.Context, number int, draft Draft) (Review, error) {
	for attempt := 0; ; attempt++ {
		posted, _, err := c.rest.PullRequests.CreateReview(unrepeatable(ctx), c.owner, c.name, number, draft.request())
		if err == nil {
			return newReview(posted, true), nil
		}
		failed := explainPost(err, number)
		if status := statusOf(err); errors.Is(err, ErrRateLimited) || status > 0 && status < http.StatusInternalServerError {
			return Review{}, failed // certainly not stored
		}
		if sleep(ctx, 4*c.pace.afterFailure(attempt)) != nil {
			return Review{}, failed
		}
		reviews, err := c.Reviews(ctx, number)
		if err != nil {
			return Review{}, failed
		}
		for _, r := range slices.Backward(reviews) {
			if draft.became(r) {
				return r, nil
			}
		}
		if attempt == maxRetries/2 {
			return Review{}, failed
		}
	}
}

func explainPost(err error, number int) error {
	failed := writePulls.explain(err, "post a review on pull request #%d", number)
	if errors.Is(failed, ErrRejected) && strings.Contains(failed.Error(), "pending review") {
		// It may be a person's unsent work, which is not ours to delete. No
		// other anchor or body would fare better, so this is no ErrRejected.
		return fail(err, failed.Error(), "The token's owner has a pending review there: submit or delete it, and run the job again.")
	}
	return failed
}

// UpdateReview replaces the body of one of our reviews.
func (c *Client) UpdateReview(ctx context.Context, number int, id int64, body string) (Review, error) {
	updated, _, err := c.rest.PullRequests.UpdateReview(ctx, c.owner, c.name, number, id, body)
	if err != nil {
		return Review{}, writePulls.explain(err, "update our review of pull request #%d", number)
	}
	return newReview(updated, true), nil
}

func newReview(r *github.PullRequestReview, ours bool) Review {
	return Review{
		ID:       r.GetID(),
		Author:   r.GetUser().GetLogin(),
		Body:     r.GetBody(),
		CommitID: r.GetCommitID(),
		URL:      r.GetHTMLURL(),
		Ours:     ours,
	}
}

func (d Draft) became(r Review) bool {
	return r.Ours && r.CommitID == d.CommitID && slices.Equal(strings.Fields(r.Body), strings.Fields(d.Body))
}

func (d Draft) request() *github.PullRequestReviewRequest {
	// Without an event the review would stay pending, and unseen.
	req := &github.PullRequestReviewRequest{Event: new("COMMENT"), CommitID: &d.CommitID, Body: &d.Body}
	for _, c := range d.Comments {
		if c.Side == "" {
			c.Side = "RIGHT"
		}
		comment := &github.DraftReviewComment{Path: &c.Path, Body: &c.Body, Side: &c.Side, Line: &c.Line}
		if 0 < c.StartLine && c.StartLine < c.Line {
			comment.StartLine, comment.StartSide = &c.StartLine, &c.Side
		}
		req.Comments = append(req.Comments, comment)
	}
	return req
}
