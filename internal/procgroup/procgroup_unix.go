//go:build unix

package procgroup

import (
	"errors"
	"os/exec"
	"sync/atomic"
	"syscall"
)

// A Group is a process and its descendants.
type Group struct {
	id     int
	killed atomic.Bool // the id may have been reused since
}

// Start starts cmd as the leader of a new session, and so of a new process
// group that has no terminal to prompt on.
func Start(cmd *exec.Cmd) (*Group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &Group{id: cmd.Process.Pid}, nil
}

// Interrupt asks every process of the group to end.
func (g *Group) Interrupt() error {
	if g.killed.Load() {
		return nil
	}
	return g.signal(syscall.SIGTERM)
}

// Kill ends every process of the group, also after its leader has ended.
// Further calls do nothing.
func (g *Group) Kill() error {
	if g.killed.Swap(true) {
		return nil
	}
	return g.signal(syscall.SIGKILL)
}

func (g *Group) signal(signal syscall.Signal) error {
	if err := syscall.Kill(-g.id, signal); !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return nil
}
