package tools

import (
	"bytes"
	"fmt"
	"strings"

	"a3s-action/internal/text"
	"a3s-action/runtime/internal/workspace"
)

const (
	maxQuotedBytes = 32 << 10 // of all context files that are quoted whole
	maxTailBytes   = 4 << 10  // of each other one
)

// AttachContext attaches context files to ws, and returns the text that
// presents them to a model. Small ones are quoted whole. Of the others it
// quotes the end, where a log has its failure.
func AttachContext(ws *workspace.Workspace, files ...string) (string, error) {
	var prompt strings.Builder
	room := maxQuotedBytes
	for _, file := range files {
		name, err := ws.Attach(file)
		if err != nil {
			return "", err
		}
		content, err := ws.ReadFile(name)
		if err != nil {
			return "", err
		}
		if len(content) <= max(room, maxTailBytes) {
			room -= len(content)
			prompt.WriteString(text.Quote(name, string(content)))
			continue
		}
		fmt.Fprintf(&prompt, "The context file %q has %d lines (%s). Give that name as the path to grep and read. It ends:\n",
			name, lineCount(content), text.Size(int64(len(content))))
		prompt.WriteString(text.Quote(name, lastLines(content)))
	}
	return prompt.String(), nil
}

// lastLines returns the end of a content that is longer than maxTailBytes.
func lastLines(content []byte) string {
	tail := content[len(content)-maxTailBytes:]
	if _, lines, _ := bytes.Cut(tail, []byte{'\n'}); len(lines) > 0 {
		tail = lines
	}
	return strings.ToValidUTF8(string(tail), "")
}
