// Package approval decides whether a shell command may run.
//
// A line is parsed into every command that it would run, and the rules judge
// each: deny beats ask, ask beats allow, and what can't be known is asked. What
// no rule resolves goes to a risk model, if there is one, and then to a person.
// The rules read text: they are no sandbox.
package approval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"a3s-action/internal/redact"
)

var (
	// ErrRefused is wrapped by the error for a command that must not run.
	ErrRefused = errors.New("the command was not run")
	// ErrNobodyToAsk is the error of an asker that can reach no person.
	ErrNobodyToAsk = errors.New("nobody can be asked")
)

// A Request is a command line and what its author says about it.
type Request struct {
	ID      string
	Shell   string
	Dir     string
	Command string

	Explanation, Goal, RiskAssessment string
	// Context holds the paths of workspace files, and remarks.
	Context []string
}

// Question returns what a person is asked about r.
func (r Request) Question(reason string) Question {
	return Question{
		Title:   "Run this command?",
		Subject: r.Command,
		Details: []Detail{{"Folder", r.Dir}, {"Asked because", reason}, {"The model says", r.Explanation}},
	}
}

// An Assessor returns the risk model's answer to a prompt about r.
type Assessor func(ctx context.Context, r Request, system, prompt string) (string, error)

// Judges are those who decide where the rules don't. Either may be nil.
type Judges struct {
	Assess Assessor
	// Ask reports whether a person said yes.
	Ask func(ctx context.Context, r Request, reason string) (bool, error)
}

// A Gate approves or refuses commands. It is safe for concurrent use.
type Gate struct {
	Rules       Rules
	AutoApprove bool
	Files       Files
	Redactor    *redact.Redactor
	RiskTimeout time.Duration
	Log         io.Writer // receives the risk log, unless nil

	risks riskCache
}

// Approve returns nil if r may run, and else an error that wraps [ErrRefused].
func (g *Gate) Approve(ctx context.Context, r Request, judges Judges) error {
	v := g.Rules.judge(parseLine(r.Shell, r.Command), r.Dir, g.Files)
	if v.level == unresolved && g.AutoApprove {
		return nil
	}
	if v.level == unresolved && judges.Assess != nil {
		risk := g.assess(ctx, r, judges)
		v.level, v.reason = risk.level, v.reason+"; "+risk.reason
	}
	switch {
	case ctx.Err() != nil:
		return refuse("it was withdrawn")
	case v.level == allow:
		return nil
	case v.level == deny:
		return refuse("%s. Don't try to get round that", v.reason)
	}
	return confirm(ctx, r, v, judges)
}

func confirm(ctx context.Context, r Request, v verdict, judges Judges) error {
	yes, err := false, ErrNobodyToAsk
	if judges.Ask != nil {
		yes, err = judges.Ask(ctx, r, v.reason)
	}
	switch {
	case ctx.Err() != nil:
		return refuse("it was withdrawn")
	case errors.Is(err, ErrNobodyToAsk):
		return refuse("%s, and %v. %s", v.reason, err, v.remedy())
	case err != nil:
		return refuse("%s, and asking failed (%v). %s", v.reason, err, v.remedy())
	case !yes:
		return refuse("the user did not approve it")
	}
	return nil
}

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrRefused, fmt.Sprintf(format, args...))
}
