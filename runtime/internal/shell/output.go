package shell

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"a3s-action/internal/text"
)

const (
	// maxOutputBytes stops an endless command before it fills the disk.
	maxOutputBytes = 4 << 30
	outputSuffix   = ".log"
)

// Storage says where output is kept, and for how long.
type Storage struct {
	Dir         string
	MemoryBytes int           // more than this moves to a file, unless it is 0
	SpillAfter  time.Duration // so does output of this age
	PurgeAfter  time.Duration // the age at which a file left by a crash is deleted
}

// purge deletes old files. One that it can't delete stays for the next start.
func (s Storage) purge() {
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasSuffix(entry.Name(), outputSuffix) && time.Since(info.ModTime()) > s.PurgeAfter {
			_ = os.Remove(filepath.Join(s.Dir, entry.Name()))
		}
	}
}

// An output is what one command printed: in memory at first, then in a file.
type output struct {
	storage Storage
	path    string

	mu        sync.Mutex
	memory    []byte
	file      *os.File
	size      int64
	ageing    *time.Timer
	discarded bool
}

func newOutput(storage Storage, id string) *output {
	return &output{storage: storage, path: filepath.Join(storage.Dir, id+outputSuffix)}
}

func (o *output) Write(p []byte) (n int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.discarded {
		return len(p), nil
	}
	if o.size+int64(len(p)) > maxOutputBytes {
		return 0, fmt.Errorf("it exceeds %s", text.Size(maxOutputBytes))
	}
	if limit := o.storage.MemoryBytes; limit > 0 && len(o.memory)+len(p) > limit {
		if err := o.spill(); err != nil {
			return 0, err
		}
	}
	if o.file != nil {
		n, err = o.file.Write(p)
	} else {
		o.memory, n = append(o.memory, p...), len(p)
		if o.ageing == nil {
			o.ageing = time.AfterFunc(o.storage.SpillAfter, o.age)
		}
	}
	o.size += int64(n)
	return n, err
}

func (o *output) age() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.discarded {
		_ = o.spill() // on failure the output stays in memory
	}
}

func (o *output) spill() error {
	if o.file != nil {
		return nil
	}
	if err := os.MkdirAll(o.storage.Dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(o.path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err := file.Write(o.memory); err != nil {
		file.Close()
		_ = os.Remove(o.path)
		return err
	}
	o.file, o.memory = file, nil
	return nil
}

// snapshot returns the output so far. Later writes only append, so reading it
// needs no lock.
func (o *output) snapshot() *io.SectionReader {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.file != nil {
		return io.NewSectionReader(o.file, 0, o.size)
	}
	return io.NewSectionReader(bytes.NewReader(o.memory), 0, int64(len(o.memory)))
}

func (o *output) discard() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ageing != nil {
		o.ageing.Stop()
	}
	if o.file != nil {
		o.file.Close()
		_ = os.Remove(o.path) // or the next purge will
	}
	o.discarded, o.file, o.memory = true, nil, nil
}
