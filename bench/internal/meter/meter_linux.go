package meter

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const sampleEvery = 2 * time.Millisecond

// A Meter measures one run.
type Meter struct {
	// Watch has memory sampled. That slows the run, so don't use its wall time.
	Watch bool

	mu   sync.Mutex
	peak int64
}

// Run runs cmd to its end.
func (m *Meter) Run(cmd *exec.Cmd) (Usage, error) {
	runtime.GC() // now, and not while the program waits for our servers
	cpu, start := childrenCPU(), time.Now()
	if err := cmd.Start(); err != nil {
		return Usage{}, err
	}
	ctx, stop := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ; m.Watch && ctx.Err() == nil; time.Sleep(sampleEvery) {
			m.Sample()
		}
	})
	err := cmd.Wait()
	wall := time.Since(start)
	stop()
	watcher.Wait()
	endOrphans()

	m.mu.Lock()
	defer m.mu.Unlock()
	return Usage{Wall: wall, CPU: childrenCPU() - cpu, Memory: m.peak}, err
}

// Sample notes the memory now: what all our descendants hold together, or the
// high-water mark of one if that is more. Calling it while the program waits
// makes sure that even the shortest run is seen.
//
// The peak in a child's rusage would not do: it starts from its parent's.
func (m *Meter) Sample() {
	if !m.Watch {
		return
	}
	var sum, highest int64
	for _, p := range descendants() {
		if p.borrowsMemory {
			continue
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.id)) // it may have ended
		sum += statusBytes(status, "VmRSS:")
		highest = max(highest, statusBytes(status, "VmHWM:"))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.peak = max(m.peak, sum, highest)
}

func statusBytes(status []byte, name string) int64 {
	_, rest, _ := bytes.Cut(status, []byte(name))
	number, _, _ := bytes.Cut(rest, []byte("kB"))
	kibibytes, _ := strconv.ParseInt(string(bytes.TrimSpace(number)), 10, 64)
	return kibibytes << 10
}

type process struct {
	id            int
	borrowsMemory bool // between fork and exec, it shows its parent's as its own
}

func descendants() []process {
	const forkedWithoutExec = 0x40 // PF_FORKNOEXEC
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 6 {
			parent, _ := strconv.Atoi(string(fields[1]))
			flags, _ := strconv.Atoi(string(fields[6]))
			children[parent] = append(children[parent], process{id, flags&forkedWithoutExec != 0})
		}
	}
	all := children[os.Getpid()]
	for i := 0; i < len(all); i++ {
		all = append(all, children[all[i].id]...)
		delete(children, all[i].id)
	}
	return all
}

// childrenCPU returns the time of all the descendants that were waited for.
func childrenCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// endOrphans ends what a program left running, which would slow the next. Only
// the first process of a namespace inherits orphans.
func endOrphans() {
	if !Isolated() {
		return
	}
	for left := descendants(); len(left) > 0; left = descendants() {
		for _, p := range left {
			_ = syscall.Kill(p.id, syscall.SIGKILL)
		}
		_, _ = syscall.Wait4(-1, nil, 0, nil)
	}
}
