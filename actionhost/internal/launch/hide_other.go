//go:build !linux

package launch

// HideSelf does nothing: only Linux offers a process's environment as a file.
func HideSelf() error { return nil }
