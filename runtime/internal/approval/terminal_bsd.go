//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package approval

import "golang.org/x/sys/unix"

const terminalInput, terminalOutput = "/dev/tty", "/dev/tty"

func discardInput(fd uintptr) error {
	return unix.IoctlSetPointerInt(int(fd), unix.TIOCFLUSH, unix.TCIFLUSH)
}
