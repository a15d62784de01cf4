package tools

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Preview shows a person all that a call of write, edit or patch would do. It
// decodes the arguments as the tool does, so that a yes covers what then runs.
func Preview(tool, arguments string) string {
	raw := json.RawMessage(arguments)
	switch tool {
	case "write":
		if args, err := Decode[writeArgs](raw); err == nil && args.Content != nil {
			return fmt.Sprintf("write %q\n%s", args.FilePath, markLines("+", *args.Content))
		}
	case "edit":
		if args, err := Decode[editArgs](raw); err == nil && args.New != nil {
			heading := fmt.Sprintf("edit %q", args.FilePath)
			if args.ReplaceAll {
				heading += ", at every match"
			}
			return heading + "\n" + markLines("-", args.Old) + markLines("+", *args.New)
		}
	case "patch":
		if args, err := Decode[patchArgs](raw); err == nil && args.diff() != "" {
			return args.diff()
		}
	}
	return tool + " " + arguments
}

func markLines(mark, s string) string {
	var marked strings.Builder
	for line := range strings.Lines(s) {
		fmt.Fprintln(&marked, mark+strings.TrimSuffix(line, "\n"))
	}
	return marked.String()
}
