//go:build !linux

package sandbox

// Available returns the confinement that [Confine] would give.
func Available() string { return None }

// Confine does nothing on this system.
func Confine(Rules) (string, error) { return None, nil }

// Gaps returns what [Landlock] leaves open on this kernel.
func Gaps() []string { return nil }
