package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Authorize admits a job only if its actor, and whoever re-ran it, each have
// write access or are among the allowed logins. Both count, because a re-run
// keeps the first actor's event: a maintainer's click must not approve a
// stranger's prompt. A lookup that fails denies. With a nil client only the
// allowed logins pass. Every refusal matches [ErrDenied].
func Authorize(ctx context.Context, c *Client, allowed []string, actor, triggeringActor string) error {
	if actor == "" {
		return fail(ErrDenied, "nobody is named as the job's actor", "Set GITHUB_ACTOR, or pass --actor.")
	}
	if err := admit(ctx, c, allowed, actor, "started"); err != nil || triggeringActor == "" {
		return err
	}
	return admit(ctx, c, allowed, triggeringActor, "re-ran")
}

func admit(ctx context.Context, c *Client, allowed []string, login, did string) error {
	if Listed(allowed, login) {
		return nil
	}
	who := fmt.Sprintf("%q, who %s this job,", login, did)
	fix := fmt.Sprintf("To let %q run it, add that login to the allowed-actors input.", login)
	if c == nil {
		return fail(ErrDenied, who+" cannot be looked up without a repository", "Pass --repository, or set GITHUB_REPOSITORY. "+fix)
	}
	switch writer, err := c.CanWrite(ctx, login); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		if cause, ok := errors.AsType[failure](err); ok {
			fix = strings.TrimSpace(cause.told.Suggestion + " " + fix)
		}
		return fail(ErrDenied, who+" is refused: "+err.Error(), fix)
	case !writer:
		return fail(ErrDenied, who+" has no write access to "+c.Repository(), fix)
	}
	return nil
}

// Listed reports whether login is one of logins, in any letter case.
func Listed(logins []string, login string) bool {
	return slices.ContainsFunc(logins, func(l string) bool { return sameName(l, login) })
}

// sameName folds ASCII only: Unicode's folding takes the Kelvin sign for a K,
// and only such a pair differs in length.
func sameName(a, b string) bool {
	return a != "" && len(a) == len(b) && strings.EqualFold(a, b)
}

// CanWrite reports whether login has write, maintain or admin access, or a
// custom role built on one of them. Each login is looked up once.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	if !isName(strings.TrimSuffix(login, botSuffix)) {
		return false, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := strings.ToLower(login)
	if writer, known := c.writers[key]; known {
		return writer, nil
	}
	level, _, err := c.rest.Repositories.GetPermissionLevel(ctx, c.owner, c.name, url.PathEscape(login))
	if err != nil && statusOf(err) != http.StatusNotFound { // 404: not a user, such as Copilot
		return false, readMetadata.explain(err, "look up the access of %q", login)
	}
	// This field folds maintain and the custom roles into their base role,
	// where role_name can be any word. Gitea says owner.
	c.writers[key] = slices.Contains([]string{"write", "maintain", "admin", "owner"}, level.GetPermission())
	return c.writers[key], nil
}
