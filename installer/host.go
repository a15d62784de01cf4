package installer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

const publicAPI = "https://api.github.com"

var errNotFound = errors.New("not found")

// A releaseHost is the GitHub that releases come from.
type releaseHost struct {
	api        string
	repository string
	client     *retryablehttp.Client
}

func newReleaseHost(r Request) (*releaseHost, error) {
	issuer := strings.TrimRight(cmp.Or(r.APIURL, publicAPI), "/")
	h := &releaseHost{api: issuer, repository: strings.TrimSpace(r.Repository)}
	if address, err := url.Parse(h.repository); err == nil && address.Host != "" {
		h.api, h.repository = apiOf(address), strings.Trim(address.Path, "/")
	}
	if ok, _ := regexp.MatchString(`^[\w-]+/\.?[\w-][\w.-]*$`, h.repository); !ok {
		return nil, protocol.Errorf(protocol.CodeUsageInvalid, "a3s-repository is %q", text.OneLine(r.Repository, 200)).
			Suggest("Name the repository that has the releases, as owner/name.")
	}
	origin, err := url.Parse(issuer)
	if err != nil {
		return nil, err
	}

	client := *cmp.Or(r.Client, http.DefaultClient)
	client.Transport = tokenFor{origin, r.Token, cmp.Or(client.Transport, http.DefaultTransport)}
	h.client = &retryablehttp.Client{
		HTTPClient:   &client,
		RetryMax:     4,
		RetryWaitMin: 250 * time.Millisecond,
		RetryWaitMax: 10 * time.Second,
		Backoff:      retryablehttp.DefaultBackoff,
		CheckRetry:   worthRetrying,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	return h, nil
}

// apiOf returns the API of the GitHub that serves a repository's page.
func apiOf(page *url.URL) string {
	if host := strings.ToLower(page.Host); host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return "https://api." + host
	}
	return page.Scheme + "://" + page.Host + "/api/v3"
}

// tokenFor adds the token to each request for its issuer, and to no other. As a
// transport, it judges every redirect anew.
type tokenFor struct {
	issuer *url.URL
	token  string
	next   http.RoundTripper
}

func (t tokenFor) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.token != "" && request.URL.Scheme == t.issuer.Scheme && request.URL.Host == t.issuer.Host &&
		strings.HasPrefix(request.URL.Path, t.issuer.Path+"/") {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	return t.next.RoundTrip(request)
}

func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	if errors.Is(err, text.ErrTooLarge) {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// get hands the body at address to consume, and does so again if that fails.
func (h *releaseHost) get(ctx context.Context, address, accept string, consume func(io.Reader) error) error {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", accept)
	request.SetResponseHandler(func(response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			return nil
		}
		return consume(response.Body)
	})
	response, err := h.client.Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // its text has the URL, which may be a signed one
	}
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusNotFound:
		return errNotFound
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("the server answered with status %d", response.StatusCode)
	}
	return nil
}
