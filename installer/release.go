package installer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

const (
	latest           = "latest"
	checksumsName    = "checksums.txt"
	maxMetadataBytes = 8 << 20
)

// ParseVersion returns "latest" or X.Y.Z for a value of the a3s-version input.
func ParseVersion(s string) (string, error) {
	version := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "v")
	if version != latest && !isVersion(version) {
		return "", protocol.Errorf(protocol.CodeUsageInvalid, "a3s-version is %q", text.OneLine(s, 80)).
			Suggest("Use latest, X.Y.Z or vX.Y.Z.")
	}
	return version, nil
}

func isVersion(s string) bool { return semver.Canonical("v"+s) == "v"+s }

// archiveName returns the name of a release's archive for a system.
func archiveName(version, goos, goarch string) string {
	processors := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}
	systems := map[string]string{
		"linux":   "unknown-linux-gnu.tar.gz",
		"darwin":  "apple-darwin.tar.gz",
		"windows": "pc-windows-msvc.zip",
	}
	return fmt.Sprintf("a3s-v%s-%s-%s", version, cmp.Or(processors[goarch], goarch), cmp.Or(systems[goos], goos))
}

type release struct {
	Tag    string  `json:"tag_name"`
	Assets []asset `json:"assets"`
}

type asset struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Only the API's address serves a private repository's assets.
	APIURL    string `json:"url"`
	PublicURL string `json:"browser_download_url"`
}

func (a asset) url() string { return cmp.Or(a.APIURL, a.PublicURL) }

func (r release) asset(name string) (asset, bool) {
	i := slices.IndexFunc(r.Assets, func(a asset) bool { return a.Name == name })
	if i < 0 {
		return asset{}, false
	}
	return r.Assets[i], true
}

// A candidate is an archive to install, and the hash that it must have.
type candidate struct{ version, name, url, sha256 string }

func (h *releaseHost) find(ctx context.Context, version, expected string) (candidate, error) {
	r, err := h.release(ctx, version)
	if err != nil {
		return candidate{}, err
	}
	found := candidate{version: strings.TrimPrefix(r.Tag, "v")}
	if !isVersion(found.version) || version != latest && version != found.version {
		return candidate{}, failure("the release %s of %s has the tag %q", version, h.repository, text.OneLine(r.Tag, 80)).
			Suggest("Name a release that is tagged vX.Y.Z in a3s-version.")
	}
	found.name = archiveName(found.version, runtime.GOOS, runtime.GOARCH)
	archive, ok := r.asset(found.name)
	if !ok {
		return candidate{}, failure("the release v%s of %s has no %s", found.version, h.repository, found.name).
			Suggest("Choose another release, or leave a3s-version out to use the built-in runtime.")
	}
	published, err := h.publishedHash(ctx, r, archive)
	if err != nil {
		return candidate{}, err
	}
	found.url, found.sha256 = archive.url(), cmp.Or(expected, published)
	switch {
	case found.sha256 == "":
		return candidate{}, failure("the release has no checksum for %s", found.name).Suggest("Give the archive's hash in a3s-sha256.")
	case published != "" && published != found.sha256:
		return candidate{}, failure("the release gives %s the SHA-256 %s, but a3s-sha256 is %s", found.name, published, expected).
			Suggest("Nothing was installed. Check that the hash is for this version, system and processor.")
	}
	return found, nil
}

func (h *releaseHost) release(ctx context.Context, version string) (release, error) {
	route := latest
	if version != latest {
		route = "tags/v" + version
	}
	var r release
	body, err := h.read(ctx, h.api+"/repos/"+h.repository+"/releases/"+route, "application/vnd.github+json")
	if errors.Is(err, errNotFound) {
		return r, failure("%s has no release %s", h.repository, version).Suggest("Check a3s-version and a3s-repository.")
	}
	if err == nil {
		err = json.Unmarshal(body, &r)
	}
	if err != nil {
		return r, fmt.Errorf("looking up the release %s of %s: %w", version, h.repository, err)
	}
	return r, nil
}

// publishedHash returns the asset's digest, which older servers lack, or else
// its line in the release's list of checksums, or "".
func (h *releaseHost) publishedHash(ctx context.Context, r release, archive asset) (string, error) {
	if hash, ok := parseHash(archive.Digest); ok {
		return hash, nil
	}
	list, ok := r.asset(checksumsName)
	if !ok {
		return "", nil
	}
	body, err := h.read(ctx, list.url(), "application/octet-stream")
	if err != nil {
		return "", fmt.Errorf("downloading %s: %w", checksumsName, err)
	}
	for line := range strings.Lines(string(body)) {
		if fields := strings.Fields(line); len(fields) == 2 && strings.TrimPrefix(fields[1], "*") == archive.Name {
			if hash, ok := parseHash(fields[0]); ok {
				return hash, nil
			}
		}
	}
	return "", nil
}

func (h *releaseHost) read(ctx context.Context, url, accept string) (data []byte, err error) {
	err = h.get(ctx, url, accept, func(body io.Reader) (err error) {
		data, err = text.ReadLimited(body, maxMetadataBytes)
		return err
	})
	return data, err
}
