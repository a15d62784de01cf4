//go:build !linux

package runner

// chownLike has nothing to do: container actions run on Linux only.
func chownLike(_, _ string) error { return nil }
