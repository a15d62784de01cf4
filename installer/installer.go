// Package installer installs a released a3s runtime: this project's or A3S
// Code's, whose releases have the same form.
//
// The cache holds archives under their hashes. An archive is checked on every
// use and unpacked afresh, so nothing that happens to the cache can change what
// runs.
package installer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"a3s-action/internal/archive"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

const maxArchiveBytes = 512 << 20

var unpackLimits = archive.Options{MaxBytes: 2 << 30, MaxEntries: 20_000}

// A Request says what to install, and where.
type Request struct {
	// Repository is owner/name at APIURL, or the URL of a repository on another
	// GitHub, which is asked without the token.
	Repository string
	Version    string // "latest", X.Y.Z or vX.Y.Z
	SHA256     string // the archive's expected hash, in hex; optional

	APIURL string       // the API that issued Token
	Token  string       // optional
	Client *http.Client // adds no credentials of its own

	CacheDir string // kept between runs
	Dir      string // private; receives the runtime
}

// A Runtime is an installed runtime.
type Runtime struct {
	Path    string
	Version string // X.Y.Z
	Cached  bool   // nothing had to be downloaded
}

// Install resolves, downloads, verifies and unpacks a release for this system.
// After an error, nothing is installed.
func Install(ctx context.Context, r Request) (Runtime, error) {
	version, err := ParseVersion(r.Version)
	if err != nil {
		return Runtime{}, err
	}
	expected, ok := parseHash(r.SHA256)
	if r.SHA256 != "" && !ok {
		return Runtime{}, protocol.Errorf(protocol.CodeUsageInvalid, "a3s-sha256 is not a SHA-256 hash").
			Suggest("Give the archive's hash as 64 hexadecimal digits.")
	}
	host, err := newReleaseHost(r)
	if err != nil {
		return Runtime{}, err
	}
	found, err := host.find(ctx, version, expected)
	if err != nil {
		return Runtime{}, err
	}

	installed := Runtime{Version: found.version, Cached: true}
	cached := filepath.Join(r.CacheDir, found.sha256+"-"+found.name)
	if hashOf(cached) != found.sha256 {
		installed.Cached = false
		if err := download(ctx, host, found, cached); err != nil {
			return Runtime{}, err
		}
	}
	if installed.Path, err = unpack(cached, r.Dir); err != nil {
		_ = os.Remove(cached)
		return Runtime{}, failure("can't unpack %s: %v", found.name, err).Suggest("Choose another release with a3s-version.")
	}
	return installed, nil
}

// download puts the archive at path only once it is whole and verified.
func download(ctx context.Context, host *releaseHost, found candidate, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	err = host.get(ctx, found.url, "application/octet-stream", func(body io.Reader) error {
		return overwrite(partial, body)
	})
	if err := errors.Join(err, partial.Close()); err != nil {
		return fmt.Errorf("downloading %s: %w", found.name, err)
	}
	if got := hashOf(partial.Name()); got != found.sha256 {
		return failure("%s has the SHA-256 %s, not %s", found.name, got, found.sha256).
			Suggest("Nothing was installed. Run again; if it stays so, the release or a proxy has changed the file.")
	}
	return os.Rename(partial.Name(), path)
}

// overwrite starts the file over, since a retry brings the whole body again.
func overwrite(file *os.File, body io.Reader) error {
	if err := file.Truncate(0); err != nil {
		return err
	}
	n, err := io.Copy(io.NewOffsetWriter(file, 0), io.LimitReader(body, maxArchiveBytes+1))
	if n > maxArchiveBytes {
		return fmt.Errorf("%w: the limit is %s", text.ErrTooLarge, text.Size(maxArchiveBytes))
	}
	return err
}

// hashOf returns a file's SHA-256, or "" if it can't be read.
func hashOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func parseHash(s string) (string, bool) {
	s = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "sha256:")
	sum, err := hex.DecodeString(s)
	return s, err == nil && len(sum) == sha256.Size
}

// unpack unpacks file into a new folder in parent, and returns the runtime's path.
func unpack(file, parent string) (path string, err error) {
	dir, err := os.MkdirTemp(parent, "a3s-")
	if err != nil {
		return "", err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir)
		}
	}()
	if err := unpackInto(file, dir); err != nil {
		return "", err
	}
	name := "a3s"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path = filepath.Join(dir, name)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("it has no file %s at its top", name)
	}
	return path, os.Chmod(path, 0o755)
}

func unpackInto(file, dir string) error {
	if strings.HasSuffix(file, ".zip") {
		return archive.UnpackZip(file, dir, unpackLimits)
	}
	source, err := os.Open(file)
	if err != nil {
		return err
	}
	defer source.Close()
	return archive.UnpackTarGz(source, dir, unpackLimits)
}

func failure(format string, args ...any) *protocol.Error {
	return protocol.Errorf(protocol.CodeFailed, format, args...)
}
