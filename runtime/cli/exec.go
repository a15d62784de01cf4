package cli

import (
	"context"

	"github.com/spf13/cobra"

	"a3s-action/runtime/internal/agent"
	"a3s-action/runtime/protocol"
)

const defaultMaxTurns = 100

// execFlags are the flags of "code exec". An empty policy, mode or model is
// the resumed session's, or else the default.
type execFlags struct {
	promptFile      string
	contextFiles    []string
	instructionsDir string
	schemaFile      string
	patchFile       string
	resume          string

	model  string
	effort string
	limits agent.Limits

	policy   protocol.Policy
	mode     protocol.Mode
	writable []string
	sandbox  sandboxMode
	debug    bool
}

func newExecCommand(a *app) *cobra.Command {
	f := execFlags{sandbox: sandboxAuto}
	cmd := &cobra.Command{
		Use:   "exec [PROMPT]",
		Short: "Run the agent on one prompt",
		Long: `Run the agent on one prompt: the argument, else --prompt-file, else stdin.

Tool policies:
  read-only         read, list and search the workspace
  workspace-write   also edit it; runs in --mode auto
  standard          also run the commands that the approval rules let through`,
		Example: `  a3s code exec --tool-policy read-only "Where are retries configured?"
  a3s code exec --tool-policy workspace-write --patch-file /tmp/fix.patch < task.md`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.exec(cmd.Context(), f, args) },
	}

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.promptFile, "prompt-file", "", "read the prompt from `FILE`")
	flags.StringArrayVar(&f.contextFiles, "context-file", nil, "give the model `FILE` as data (repeatable)")
	flags.StringVar(&f.instructionsDir, "instructions-dir", "", "take AGENTS.md, skills and .a3s/config.acl from `DIR`, not the workspace")
	flags.StringVar(&f.resume, "resume", "", "continue the session `ID`")
	flags.StringVar(&f.model, "model", "", "the `PROVIDER/MODEL` to use")
	flags.StringVar(&f.effort, "effort", "", "the reasoning `LEVEL`, as the provider names it: low, medium, high, ...")
	flags.Var(oneOf(&f.policy, protocol.PolicyStandard, protocol.PolicyReadOnly, protocol.PolicyWorkspaceWrite),
		"tool-policy", "the tools on offer (default standard)")
	flags.Var(oneOf(&f.mode, protocol.ModeDefault, protocol.ModePlan, protocol.ModeAuto),
		"mode", "ask before a write, only read, or write unasked")
	flags.StringArrayVar(&f.writable, "writable", nil, "let the file tools write only what matches `GLOB` (repeatable)")
	flags.Var(oneOf(&f.sandbox, sandboxAuto, sandboxRequired, sandboxOff), "sandbox", "have the kernel confine a closed policy")
	flags.IntVar(&f.limits.Turns, "max-turns", defaultMaxTurns, "stop after `N` replies")
	flags.IntVar(&f.limits.Tokens, "max-tokens", 0, "stop at `N` tokens, of prompts and replies together")
	flags.Float64Var(&f.limits.CostUSD, "max-cost-usd", 0, "stop at `X` dollars; needs the model's prices in the config")
	flags.StringVar(&f.schemaFile, "output-schema", "", "answer with an object that matches the JSON Schema in `FILE`")
	flags.StringVar(&f.patchFile, "patch-file", "", "write the file tools' changes to `FILE`, for git apply")
	flags.BoolVar(&f.debug, "debug", false, debugUsage)
	return cmd
}

// exec performs a run and prints its result.
func (a *app) exec(ctx context.Context, flags execFlags, args []string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &run{app: a, flags: flags, progress: newProgress(a, cancel)}

	var result *protocol.Result
	err := r.prepare(ctx, args)
	if err == nil {
		result, err = r.perform(ctx)
	}
	r.close() // before the result, on which a host may resume the session at once

	if err == nil {
		return r.progress.finish(protocol.Succeeded(protocol.CommandExec, result, a.warnings...))
	}
	failure := a.redactError(err)
	failure.Details.Result = result
	if r.progress.finish(protocol.Failed[protocol.Result](protocol.CommandExec, failure, a.warnings...)) != nil {
		a.printError(failure)
	}
	return reported{failure.Code}
}
