package task

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"a3s-action/actionhost/internal/runner"
	"a3s-action/internal/patchguard"
	"a3s-action/runtime/protocol"
)

// patchFile returns where the runtime should write its patch, or "" if there
// can be none.
func (a *Agent) patchFile() (string, error) {
	s := a.step
	if s.Inputs.Permissions != protocol.PolicyWorkspaceWrite {
		return "", nil
	}
	if err := s.Outputs.Remove(runner.PatchFile); err != nil { // somebody would apply it
		return "", err
	}
	if !a.runtime.Advertises("--patch-file") {
		s.Log.Warnf("This runtime writes no patch, so patch-file stays empty and changed-files may. Its edits are in the workspace.")
		return "", nil
	}
	return filepath.Join(s.Temp, "changes.patch"), nil
}

// keepPatch makes the runtime's patch, if it wrote one, an output.
func (s *Step) keepPatch(ctx context.Context, path string) error {
	patch, err := readRegular(path, patchguard.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(patch) == 0 {
		return nil
	}
	if err == nil {
		err = patchguard.CheckBothSides(patch, s.Redactor, func(name string) string { return s.Source.Committed(ctx, name) })
	}
	if err != nil {
		return protocol.Errorf(protocol.CodeFailed, "patch-file is withheld: %v", err).
			Suggest("The edits are still in the workspace: look at them before anything commits them.")
	}
	return s.Outputs.WriteExact(runner.PatchFile, patch)
}
