//go:build !linux

package meter

import (
	"context"
	"errors"
	"os/exec"
)

var errNeedsLinux = errors.New("speed is measured on Linux only; -reviews runs anywhere")

// A Meter measures one run.
type Meter struct{ Watch bool }

// Run fails on this system.
func (*Meter) Run(*exec.Cmd) (Usage, error) { return Usage{}, errNeedsLinux }

// Sample does nothing on this system.
func (*Meter) Sample() {}

// Isolated reports false on this system.
func Isolated() bool { return false }

// Isolate fails on this system.
func Isolate(context.Context, ...string) *exec.Cmd { return &exec.Cmd{Err: errNeedsLinux} }

// Settle fails on this system.
func Settle() error { return errNeedsLinux }
