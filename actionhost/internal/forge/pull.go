package forge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-github/v62/github"
)

// maxRestarts is how often the files are listed again for a head that moves.
const maxRestarts = 3

var errHeadMoves = errors.New("its head keeps moving")

// A PullRequest is a pull request as it stood when it was read.
type PullRequest struct {
	Number           int
	Title, Body      string
	Author           string
	HeadSHA, BaseSHA string
	Foreign          bool // the head is not provably from this repository
	ChangedFiles     int
}

// A Status says what a change did to a file.
type Status string

// The statuses that GitHub gives.
const (
	Added     Status = "added"
	Removed   Status = "removed"
	Modified  Status = "modified"
	Renamed   Status = "renamed"
	Copied    Status = "copied"
	Changed   Status = "changed" // its mode or type
	Unchanged Status = "unchanged"
)

// A File is one file's part in a change.
type File struct {
	Path         string
	PreviousPath string // if it was renamed or copied
	Status       Status
	Additions    int
	Deletions    int
	Blob         string // git's name for the new content, where it is known
	// Patch holds the hunks, with no file header and no final newline.
	// GitHub leaves it out for binary files and for large changes.
	Patch string

	Binary    bool
	Submodule bool
	// LocalPatch says that GitHub gave no patch and we computed this one, so
	// an inline comment can't be anchored to it.
	LocalPatch bool
	// NoPatch says why a file whose text changed has no Patch.
	NoPatch string
}

// A Change is a pull request with the files that it changes at its HeadSHA.
type Change struct {
	PullRequest
	Files []File
	// Unlisted counts the changed files that Files lacks: GitHub lists 3,000.
	Unlisted int
}

// PullRequest reads a pull request.
func (c *Client) PullRequest(ctx context.Context, number int) (PullRequest, error) {
	pr, _, err := c.rest.PullRequests.Get(ctx, c.owner, c.name, number)
	if err == nil && (!IsSHA(pr.GetHead().GetSHA()) || !IsSHA(pr.GetBase().GetSHA())) {
		err = errors.New("GitHub named no head or base commit")
	}
	if err != nil {
		return PullRequest{}, readPulls.explain(err, "read pull request #%d of %s", number, c.Repository())
	}
	return PullRequest{
		Number:       number,
		Title:        pr.GetTitle(),
		Body:         pr.GetBody(),
		Author:       pr.GetUser().GetLogin(),
		HeadSHA:      pr.Head.GetSHA(),
		BaseSHA:      pr.Base.GetSHA(),
		Foreign:      !sameName(pr.Head.GetRepo().GetFullName(), c.Repository()), // a deleted fork has no name
		ChangedFiles: pr.GetChangedFiles(),
	}, nil
}

// Change reads a pull request and its files. The files route takes no commit,
// so the head is read again afterwards, and if it moved we start over.
func (c *Client) Change(ctx context.Context, number int) (Change, error) {
	before, err := c.PullRequest(ctx, number)
	if err != nil {
		return Change{}, err
	}
	for range 1 + maxRestarts {
		files, err := c.files(ctx, number)
		if err != nil {
			return Change{}, err
		}
		after, err := c.PullRequest(ctx, number)
		if err != nil {
			return Change{}, err
		}
		if after.HeadSHA == before.HeadSHA && after.BaseSHA == before.BaseSHA {
			return Change{PullRequest: after, Files: files, Unlisted: max(after.ChangedFiles-len(files), 0)}, nil
		}
		before = after
	}
	return Change{}, fail(errHeadMoves, fmt.Sprintf("cannot list the files of pull request #%d: %v", number, errHeadMoves),
		"Run the job again when the pushes have stopped.")
}

func (c *Client) files(ctx context.Context, number int) ([]File, error) {
	listed, err := allPages(ctx, func(ctx context.Context, page *github.ListOptions) ([]*github.CommitFile, *github.Response, error) {
		return c.rest.PullRequests.ListFiles(ctx, c.owner, c.name, number, page)
	})
	if err != nil {
		return nil, readPulls.explain(err, "list the files of pull request #%d", number)
	}
	files := make([]File, len(listed))
	for i, f := range listed {
		files[i] = File{
			Path:         f.GetFilename(),
			PreviousPath: f.GetPreviousFilename(),
			Status:       Status(f.GetStatus()),
			Additions:    f.GetAdditions(),
			Deletions:    f.GetDeletions(),
			Blob:         f.GetSHA(),
			Patch:        f.GetPatch(),
		}
	}
	return files, nil
}

// IsSHA reports whether s is the full name of a git object.
func IsSHA(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}
