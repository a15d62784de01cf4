package speed

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

// A Table is the result of a benchmark.
type Table struct {
	Conditions string
	Rows       []Row
}

// A Row is one measure of one job.
type Row struct {
	Work          string
	runtime, step figure
	against       []rival // the best first
	target        target
}

// A rival is what our figure is set against.
type rival struct {
	name string
	figure
}

func (r rival) String() string { return r.name + ": " + r.text }

// ofWholeStep moves the row's figure to the column of the whole step.
func (r Row) ofWholeStep() Row {
	r.runtime, r.step = figure{}, r.runtime
	return r
}

func (r Row) cells() []string {
	ours := cmp.Or(r.runtime, r.step).value
	var best, times, holds string
	var others []string
	verdict := map[bool]string{true: "yes", false: "**no**"}
	if len(r.against) > 0 {
		multiple := ours / r.against[0].value
		best, times, holds = r.against[0].String(), ratio(multiple), verdict[multiple <= r.target.multiple]
		for _, other := range r.against[1:] {
			others = append(others, other.String())
		}
	}
	if r.target.fixed > 0 {
		holds = verdict[max(r.runtime.value, r.step.value) <= r.target.fixed]
	}
	return []string{r.Work, r.runtime.text, r.step.text, best, times, r.target.text, holds, strings.Join(others, ", ")}
}

// String returns the table in Markdown.
func (t Table) String() string {
	var out strings.Builder
	out.WriteString(t.Conditions + "\n\n")
	out.WriteString("| Work | `a3s code exec` | Whole step | Against | Ratio | At most | Holds | Other peers |\n|---|--:|--:|---|--:|--:|---|---|\n")
	for _, row := range t.Rows {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(row.cells(), " | "))
	}
	return out.String()
}

// conditions names the machine, the settings and everyone's version.
func (l *lab) conditions(ctx context.Context) string {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); match != nil {
		processor = string(match[1])
	}
	versions := []string{runtime.Version()}
	for _, p := range l.peers {
		versions = append(versions, p.name+" "+p.version)
	}
	if out, err := exec.CommandContext(ctx, l.ripgrep(), "--version").Output(); err == nil {
		versions = append(versions, regexp.MustCompile(`\S+ \S+`).FindString(string(out)))
	}
	return fmt.Sprintf("Medians of %d runs on %d cores (%s), with `-api %s -sandbox %s`. Versions: %s.",
		l.Runs, runtime.NumCPU(), processor, l.API, l.Sandbox, strings.Join(versions, ", "))
}
