//go:build unix

package session

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func lock(file *os.File) error {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errLocked
	}
	return err
}

// removeLocked removes and closes file, in the order that keeps others out.
func removeLocked(file *os.File) error {
	defer file.Close()
	return os.Remove(file.Name())
}
