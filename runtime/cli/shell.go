package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"a3s-action/runtime/internal/approval"
	"a3s-action/runtime/internal/config"
	"a3s-action/runtime/internal/model"
	"a3s-action/runtime/internal/provider"
	"a3s-action/runtime/internal/shell"
	"a3s-action/runtime/protocol"
)

const debugUsage = "log the shell's risk model on stderr"

// loadShellTools adds the shell tools, if the policy has them. Their commands
// end with the run.
func (r *run) loadShellTools() error {
	if !r.policy.Executes() {
		return nil
	}
	assess, err := connectRiskModel(r.config, r.budget.Spend)
	if err != nil {
		return err
	}
	manager, err := r.openShell(r.config, r.dir, r.workspace, r.flags.debug)
	if err != nil {
		return err
	}
	r.closers = append(r.closers, manager.Close)
	judges := approval.Judges{Assess: assess}
	if !r.nonInteractive {
		judges.Ask = askOnTerminal
	}
	r.tools = append(r.tools, manager.Tools(shell.Caller{Judges: judges})...)
	return nil
}

// openShell returns the manager behind the shell tools of the workspace in dir.
// Closing it ends every command.
func (a *app) openShell(settings *config.Config, dir string, files approval.Files, debug bool) (*shell.Manager, error) {
	s := settings.Shell
	rules, err := approval.ParseRules(s.Allow, s.Ask, s.Deny)
	if err != nil {
		return nil, err
	}
	state, err := a.stateDir()
	if err != nil {
		return nil, err
	}
	var riskLog io.Writer
	if debug {
		riskLog = a.stderr
	}
	return shell.New(shell.Options{
		Workspace: dir,
		Environ:   a.environ,
		Secrets:   shell.Secrets{Variables: settings.SecretVariables(), Values: settings.Secrets()},
		Redactor:  a.redactor,
		Gate: &approval.Gate{
			Rules: rules, AutoApprove: s.AutoApprove, Files: files, Redactor: a.redactor, RiskTimeout: s.RiskTimeout, Log: riskLog,
		},
		Storage: shell.Storage{
			Dir: filepath.Join(state, "shell"), MemoryBytes: s.OutputMemoryBytes, SpillAfter: s.OutputSpill, PurgeAfter: s.OutputPurge,
		},
	}), nil
}

// connectRiskModel returns the config's risk model, or nil if it names none.
// spend is told what each answer used, and fails once nothing is left.
func connectRiskModel(settings *config.Config, spend func(protocol.Usage) error) (approval.Assessor, error) {
	if settings.Shell.RiskModel == "" {
		return nil, nil
	}
	chosen, err := settings.Resolve(settings.Shell.RiskModel)
	if err != nil {
		return nil, fmt.Errorf("the shell's risk_model: %w", err)
	}
	client := provider.Connect(chosen)
	return func(ctx context.Context, _ approval.Request, system, prompt string) (string, error) {
		if err := spend(protocol.Usage{}); err != nil {
			return "", err
		}
		reply, err := client.Turn(ctx, model.Request{
			System:          system,
			Messages:        []model.Message{{Role: model.User, Text: prompt}},
			MaxOutputTokens: approval.RiskAnswerTokens,
		}, func(string) {})
		if chosen.Prices != nil {
			reply.Usage.CostUSD = new(chosen.Prices.Cost(reply.Usage))
		}
		_ = spend(reply.Usage) // the answer is paid for; the run's next turn meets the limit
		return reply.Text, err
	}, nil
}

// askOnTerminal asks the person at the terminal about a command.
func askOnTerminal(ctx context.Context, r approval.Request, reason string) (bool, error) {
	return approval.Terminal{}.Confirm(ctx, r.Question(reason))
}
