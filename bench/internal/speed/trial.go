package speed

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"a3s-action/bench/internal/meter"
)

// hangLimit ends a program that waits for something that will never come.
const hangLimit = 5 * time.Minute

// A sample is the figures of one run, or the medians of several.
type sample struct {
	wall, cpu time.Duration
	memory    int64
	first     int // bytes in the first request to the model
	sent      int // bytes in all of them
}

// A trial runs a program once in a room, and checks that it did the work.
type trial func(context.Context, *room) (sample, error)

// A room is the surroundings of one run, used by no other.
type room struct {
	meter           meter.Meter
	dir, home, temp string
}

// timed returns the medians of each trial.
func (l *lab) timed(ctx context.Context, trials ...trial) ([]sample, error) {
	return l.repeat(ctx, false, trials)
}

// watched is like timed, but measures memory at the cost of wall time.
func (l *lab) watched(ctx context.Context, trials ...trial) ([]sample, error) {
	return l.repeat(ctx, true, trials)
}

// repeat has the trials take turns, so that noise strikes all alike. A first
// round, which fills the kernel's caches, is not counted.
func (l *lab) repeat(ctx context.Context, watch bool, trials []trial) ([]sample, error) {
	samples := make([][]sample, len(trials))
	for range 1 + l.Runs {
		for i, t := range trials {
			s, err := l.once(ctx, watch, t)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	medians := make([]sample, len(trials))
	for i := range samples {
		medians[i] = medianOf(samples[i][1:])
	}
	return medians, nil
}

func (l *lab) once(ctx context.Context, watch bool, t trial) (sample, error) {
	ctx, cancel := context.WithTimeout(ctx, hangLimit)
	defer cancel()
	dir := filepath.Join(l.temp, "room")
	defer os.RemoveAll(dir)
	r := &room{meter: meter.Meter{Watch: watch}, dir: dir, home: filepath.Join(dir, "home"), temp: filepath.Join(dir, "temp")}
	if err := cmp.Or(os.MkdirAll(r.home, 0o700), os.MkdirAll(r.temp, 0o700)); err != nil {
		return sample{}, err
	}
	return t(ctx, r)
}

// A command is how a program is started.
type command struct {
	args       []string // the program first
	env        []string // beside the room's own
	dir, stdin string
}

// run returns a command's figures, and all that it printed. Its streams are
// files, so that nothing of ours has to run beside it.
func (r *room) run(ctx context.Context, c command) (sample, string, error) {
	in, out := filepath.Join(r.dir, "stdin"), filepath.Join(r.dir, "stdout")
	if err := os.WriteFile(in, []byte(c.stdin), 0o600); err != nil {
		return sample{}, "", err
	}
	stdin, err := os.Open(in)
	if err != nil {
		return sample{}, "", err
	}
	defer stdin.Close()
	stdout, err := os.Create(out)
	if err != nil {
		return sample{}, "", err
	}
	defer stdout.Close()

	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, stdin, stdout, stdout
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "TMPDIR=" + r.temp, "CI=true"}, c.env...)
	usage, runErr := r.meter.Run(cmd)
	printed, err := os.ReadFile(out)
	if runErr != nil {
		err = fmt.Errorf("%w, after printing: %s", runErr, tail(printed))
	}
	return sample{wall: usage.Wall, cpu: usage.CPU, memory: usage.Memory}, string(printed), err
}

func tail(output []byte) string { return strings.TrimSpace(string(output[max(0, len(output)-1000):])) }

func medianOf(samples []sample) sample {
	return sample{
		wall:   median(samples, func(s sample) time.Duration { return s.wall }),
		cpu:    median(samples, func(s sample) time.Duration { return s.cpu }),
		memory: median(samples, func(s sample) int64 { return s.memory }),
		first:  median(samples, func(s sample) int { return s.first }),
		sent:   median(samples, func(s sample) int { return s.sent }),
	}
}

func median[T ~int | ~int64](samples []sample, field func(sample) T) T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = field(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
