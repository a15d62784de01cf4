package forge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/google/go-github/v62/github"
)

// A Mode is the kind of an [Entry], as git spells it.
type Mode string

// The modes of git.
const (
	ModeFile      Mode = "100644"
	ModeLink      Mode = "120000"
	ModeFolder    Mode = "040000"
	ModeSubmodule Mode = "160000"
)

// An Entry is a file, link, folder or submodule in a commit.
type Entry struct {
	Path string
	Mode Mode
	SHA  string
	Size int64
}

// Branch returns the commit at the tip of a branch; "HEAD" is the default one.
func (c *Client) Branch(ctx context.Context, name string) (string, error) {
	ref := name
	if name != "HEAD" {
		ref = "heads/" + name // so that no tag stands in for it
	}
	sha, _, err := c.rest.Repositories.GetCommitSHA1(ctx, c.owner, c.name, ref, "")
	if err == nil && !IsSHA(sha) {
		err = errors.New("GitHub named no commit")
	}
	if err != nil {
		return "", readContents.explain(err, "find the branch %q", name)
	}
	return sha, nil
}

// MergeBase returns the commit that a pull request's diff starts from.
func (c *Client) MergeBase(ctx context.Context, base, head string) (string, error) {
	// Only the first page carries the patches, which we don't need.
	page := &github.ListOptions{Page: 2, PerPage: 1}
	compared, _, err := c.rest.Repositories.CompareCommits(ctx, c.owner, c.name, base, head, page)
	if err == nil && !IsSHA(compared.GetMergeBaseCommit().GetSHA()) {
		err = errors.New("GitHub named no commit")
	}
	if err != nil {
		return "", readContents.explain(err, "find the merge base of %.7s and %.7s", base, head)
	}
	return compared.MergeBaseCommit.GetSHA(), nil
}

// Tree lists a commit or a folder, by its SHA. GitHub cuts a recursive list
// short at 100,000 entries or 7 MB; whole is then false.
func (c *Client) Tree(ctx context.Context, sha string, recursive bool) (entries []Entry, whole bool, err error) {
	tree, _, err := c.rest.Git.GetTree(ctx, c.owner, c.name, sha, recursive)
	if err != nil {
		return nil, false, readContents.explain(err, "list the files of %.7s", sha)
	}
	for _, e := range tree.Entries {
		entries = append(entries, Entry{Path: e.GetPath(), Mode: Mode(e.GetMode()), SHA: e.GetSHA(), Size: int64(e.GetSize())})
	}
	return entries, !tree.GetTruncated(), nil
}

// Blob returns a file's content, by its SHA. Unlike the contents route, this
// one never follows a link or answers with a folder's listing.
func (c *Client) Blob(ctx context.Context, sha string) ([]byte, error) {
	if !IsSHA(sha) {
		return nil, fmt.Errorf("%q is not the name of a git object", sha)
	}
	content, _, err := c.rest.Git.GetBlobRaw(ctx, c.owner, c.name, sha)
	if err != nil {
		return nil, readContents.explain(err, "fetch the file %.7s", sha)
	}
	return content, nil
}

// Tarball opens a commit's tar.gz, whose files lie in one top folder. It lacks
// those marked export-ignore. The caller bounds how much of it is read.
func (c *Client) Tarball(ctx context.Context, sha string) (io.ReadCloser, error) {
	body, err := c.download(ctx, fmt.Sprintf("repos/%s/tarball/%s", c.Repository(), sha))
	if err != nil {
		return nil, readContents.explain(err, "download the files of %.7s", sha)
	}
	return body, nil
}

func (c *Client) download(ctx context.Context, path string) (io.ReadCloser, error) {
	req, err := c.rest.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	resp, err := c.downloads.Do(req.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		return nil, &github.ErrorResponse{Response: resp}
	}
	return resp.Body, nil
}
