package speed

import (
	"fmt"
	"strconv"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A figure is a measured value. The zero figure was not measured.
type figure struct {
	value float64
	text  string
}

func inTime(d time.Duration) figure {
	if d >= time.Second {
		return figure{d.Seconds(), rounded(d.Seconds()) + " s"}
	}
	return figure{d.Seconds(), rounded(1000*d.Seconds()) + " ms"}
}

func inBytes[T int | int64](n T) figure {
	size := float64(n)
	if size >= 1e6 {
		return figure{size, rounded(size/1e6) + " MB"}
	}
	return figure{size, rounded(size/1e3) + " kB"}
}

// rounded keeps three significant digits.
func rounded(x float64) string {
	x, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64)
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func countOfFiles(n int) string { return message.NewPrinter(language.English).Sprintf("%d files", n) }

func (s sample) wallTime() figure   { return inTime(s.wall) }
func (s sample) cpuTime() figure    { return inTime(s.cpu) }
func (s sample) peakMemory() figure { return inBytes(s.memory) }
func (s sample) bytesSent() figure  { return inBytes(s.sent) }

func each(samples []sample, pick func(sample) figure) []figure {
	figures := make([]figure, len(samples))
	for i, s := range samples {
		figures[i] = pick(s)
	}
	return figures
}

// A target is the most that our figure may be: a multiple of the figure that it
// is set against, or a fixed one.
type target struct {
	multiple, fixed float64
	text            string
}

func atMost(multiple float64) target { return target{multiple: multiple, text: ratio(multiple)} }

func fraction(n float64) target { return atMost(1 / n) }

func upTo(limit figure) target { return target{fixed: limit.value, text: limit.text} }

// ratio writes a small ratio as a fraction, which is easier to read.
func ratio(x float64) string {
	if x < 0.5 {
		return "1/" + rounded(1/x)
	}
	return rounded(x)
}
