package cli

import (
	"os"

	"a3s-action/internal/patchguard"
	"a3s-action/runtime/protocol"
)

// createPatchFile empties the file, so that an earlier run's patch can't pass
// for this one's.
func (r *run) createPatchFile() (err error) {
	if r.flags.patchFile == "" {
		return nil
	}
	if r.patchFile, err = os.OpenFile(r.flags.patchFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
		return usageErrorf("--patch-file: %v", err).Suggest("Name a file in a folder that you can write to.")
	}
	r.onClose(r.patchFile.Close)
	return nil
}

// writePatch writes the run's changes exactly or not at all: a redacted patch
// would apply, and put the marker in the code.
func (r *run) writePatch() error {
	if r.patchFile == nil {
		return nil
	}
	patch, err := r.workspace.Patch()
	if err == nil {
		err = patchguard.Check(patch, r.redactor)
	}
	if err == nil {
		_, err = r.patchFile.Write(patch)
	}
	if err != nil {
		return protocol.Errorf(protocol.CodeFailed, "the patch file is withheld: %v", err).
			Suggest("The edits are still in the workspace: look at them before you commit them.")
	}
	return nil
}
