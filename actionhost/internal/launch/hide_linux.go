package launch

import "golang.org/x/sys/unix"

// HideSelf keeps other processes of the same user, the runtime among them, from
// reading this one's memory and environment. It does not stop root.
func HideSelf() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
