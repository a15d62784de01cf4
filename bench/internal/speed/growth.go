package speed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"a3s-action/bench/internal/fixture"
)

// The rows that set a job against one a tenth of its size.

// turns allows time to grow as the bytes sent do: each request repeats the
// history, so ten times the turns is nearly a hundred times the bytes.
func (l *lab) turns(ctx context.Context) ([]Row, error) {
	few, many := l.Sizes.Reads, growth*l.Sizes.Reads
	short, err := l.reading(ctx, few, l.ours[:1])
	if err != nil {
		return nil, err
	}
	long, err := l.reading(ctx, many, l.ours[:1])
	if err != nil {
		return nil, err
	}
	s, err := l.watched(ctx, short[0], long[0])
	if err != nil {
		return nil, err
	}
	work, smaller := fmt.Sprintf("%d reads, ", many), fmt.Sprintf("%d reads", few)
	perMegabyte := func(s sample) figure { return inTime(s.cpu * 1e6 / time.Duration(s.sent)) }
	return []Row{
		grown(work+"CPU time for each MB sent", smaller, atMost(1), each(s, perMegabyte)),
		grown(work+"peak memory", smaller, atMost(2), each(s, sample.peakMemory)),
	}, nil
}

func (l *lab) workspace(ctx context.Context) ([]Row, error) {
	var reads, walks []trial
	for _, size := range []int{l.Sizes.Files, growth * l.Sizes.Files} {
		const needle, mark = "zz/needle.go", "the one line that differs"
		files := map[string]string{".gitignore": "*.o\nbuild/\n", needle: "// " + mark + "\n"}
		for i := range size - len(files) {
			files[fmt.Sprintf("m%d/p%d/f%d.go", i/1000, i/25, i)] = "package p\n"
		}
		dir := filepath.Join(l.temp, fmt.Sprint("workspace-", size))
		defer os.RemoveAll(dir)
		if err := fixture.Repository(ctx, dir, files); err != nil {
			return nil, err
		}
		reads = append(reads, l.wholeStep().doing(job{dir, []turn{{call("read", "file_path", needle), []string{mark}}}}))
		walks = append(walks, l.runtime().doing(job{dir, []turn{
			{call("glob", "pattern", "needle.*"), []string{needle}},
			{call("grep", "pattern", "that differs"), []string{mark}},
		}}))
	}
	read, err := l.timed(ctx, reads...)
	if err != nil {
		return nil, err
	}
	walk, err := l.watched(ctx, walks...)
	if err != nil {
		return nil, err
	}
	work, smaller := countOfFiles(growth*l.Sizes.Files)+", ", countOfFiles(l.Sizes.Files)
	return []Row{
		grown(work+"one read, CPU time", smaller, atMost(1.5), each(read, sample.cpuTime)).ofWholeStep(),
		grown(work+"`glob` and `grep`, CPU time", smaller, atMost(11), each(walk, sample.cpuTime)),
		grown(work+"`glob` and `grep`, peak memory", smaller, atMost(2), each(walk, sample.peakMemory)),
	}, nil
}

// grown makes a row of a smaller job's figure and a larger one's.
func grown(work, smaller string, want target, figures []figure) Row {
	return Row{Work: work, target: want, runtime: figures[1], against: []rival{{smaller, figures[0]}}}
}
