//go:build unix

package workspace

import (
	"io/fs"
	"os"
	"path"
	"syscall"
)

// keepOwner gives f the owner of the file that it replaces, if we may. It
// matters in a container, where root edits the runner's files.
func keepOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(int(stat.Uid), int(stat.Gid))
	}
}

// inheritOwner gives what root has just created to the owner of its folder, who
// otherwise could neither change nor delete it.
func (w *Workspace) inheritOwner(name string) {
	if os.Geteuid() != 0 {
		return
	}
	if folder, err := w.root.Stat(path.Dir(name)); err == nil {
		if stat, ok := folder.Sys().(*syscall.Stat_t); ok {
			_ = w.root.Lchown(name, int(stat.Uid), int(stat.Gid))
		}
	}
}
