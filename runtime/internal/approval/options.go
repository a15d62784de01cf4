package approval

import (
	"slices"
	"strings"
)

// An options value lists the options that a program is known to take, with
// spaces between them. "-n=" needs a value, "--color?" may have one attached,
// and "-#" stands for -1, -2 and so on.
type options string

// parse reads the options at the start of args, as getopt would, and returns
// them with the words that follow. It fails at an option that is not listed,
// since nobody knows whether that takes the next word.
func (o options) parse(args []word) (found map[string]string, rest []word, ok bool) {
	p := optionParser{listed: strings.Fields(string(o)), found: map[string]string{}, rest: args}
	for len(p.rest) > 0 {
		arg := p.rest[0]
		if !arg.known() || arg.text == "-" || !strings.HasPrefix(arg.text, "-") {
			break
		}
		p.rest = p.rest[1:]
		if arg.text == "--" {
			p.found["--"] = ""
			break
		}
		if !p.option(arg.text) {
			return nil, nil, false
		}
	}
	return p.found, p.rest, true
}

type optionParser struct {
	listed []string
	found  map[string]string
	rest   []word
}

func (p *optionParser) lists(option string) bool { return slices.Contains(p.listed, option) }

func (p *optionParser) option(arg string) bool {
	if strings.HasPrefix(arg, "--") {
		name, value, attached := strings.Cut(arg, "=")
		if p.lists(name) && !attached {
			p.found[name] = ""
			return true
		}
		return p.value(name, value, attached)
	}
	if digits(arg[1:]) && p.lists("-#") {
		return true
	}
	for i := 1; i < len(arg); i++ {
		name := "-" + arg[i:i+1]
		if !p.lists(name) {
			return p.value(name, arg[i+1:], i+1 < len(arg))
		}
		p.found[name] = ""
	}
	return true
}

func (p *optionParser) value(name, value string, attached bool) bool {
	switch {
	case p.lists(name + "?"), p.lists(name+"=") && attached:
	case p.lists(name+"=") && len(p.rest) > 0 && p.rest[0].known():
		value, p.rest = p.rest[0].text, p.rest[1:]
	default:
		return false
	}
	p.found[name] = value
	return true
}

// hasAny reports whether one of the named options was found.
func hasAny(found map[string]string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, ok := found[name]
		return ok
	})
}
