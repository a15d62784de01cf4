package patch

import (
	"strconv"
	"strings"
)

const devNull = "/dev/null"

// headerName returns the name on a "---" or "+++" line, without the time that
// may follow it. It is empty for /dev/null.
func headerName(line string) string {
	name, _, _ := strings.Cut(line[len("--- "):], "\t")
	if name = unquote(name); name == devNull {
		return ""
	}
	return name
}

// gitNames splits what follows "diff --git". Where spaces leave it ambiguous,
// the lines after it name the files again.
func gitNames(both string) (from, to string) {
	split := strings.LastIndex(both, " b/")
	if middle := len(both) / 2; middle > 2 && both[middle] == ' ' && both[2:middle] == both[min(middle+3, len(both)):] {
		split = middle
	} else if quoted := strings.LastIndex(both, ` "b/`); quoted >= 0 {
		split = quoted
	} else if split < 0 {
		split = strings.IndexByte(both, ' ')
	}
	if split < 0 {
		return "", ""
	}
	return stripPrefixes(unquote(both[:split]), unquote(both[split+1:]))
}

// stripPrefixes drops git's a/ and b/. When both names start with the same one
// of them, it is a real folder.
func stripPrefixes(from, to string) (string, string) {
	if from == to {
		return from, to
	}
	return strings.TrimPrefix(from, "a/"), strings.TrimPrefix(to, "b/")
}

func unquote(name string) string {
	name = strings.TrimSpace(name)
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
