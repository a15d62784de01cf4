package approval

import "golang.org/x/sys/unix"

const terminalInput, terminalOutput = "/dev/tty", "/dev/tty"

func discardInput(fd uintptr) error { return unix.IoctlSetInt(int(fd), unix.TCFLSH, unix.TCIFLUSH) }
