package chat

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// The rest of this package is tested with the other wires, in package provider.
func TestHowLongAStreamThatIsHeldOpenIsWaitedFor(t *testing.T) {
	const finished = `data: {"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}` + "\n\n"
	for ending, want := range map[string]time.Duration{
		"data: [DONE]\n\n": 0,
		`data: {"choices":[],"usage":{"prompt_tokens":1}}` + "\n\n": 0,
		": the usage may yet come\n\n":                              usageGrace,
	} {
		synctest.Test(t, func(t *testing.T) {
			body, server := io.Pipe()
			go fmt.Fprint(server, finished+ending)
			start := time.Now()
			reply, err := read(&http.Response{Body: body}, func(string) {}, func() { server.CloseWithError(context.Canceled) })
			if took := time.Since(start); took != want || err != nil || reply.Text != "hi" {
				t.Errorf("with %q: got %q and %v after %v", ending, reply.Text, err, took)
			}
		})
	}
}
