package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"a3s-action/internal/pathrule"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

// maxReadBytes bounds a file that is read, searched or attached.
const maxReadBytes = 256 << 20

// readFlags keep a file that has just become a pipe from blocking the open.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

var errBinary = errors.New("it is a binary file, and the tools handle only text")

// ReadFile returns the text of a file, or of a context file, as a model may see
// it: in UTF-8 if it was UTF-16, without a byte-order mark, and redacted. The
// caller must not change it.
func (w *Workspace) ReadFile(name string) ([]byte, error) {
	if content, ok := w.attached[name]; ok {
		return content, nil
	}
	at, err := w.resolveRead(name)
	if err != nil {
		return nil, err
	}
	if err := at.requireFile(name); err != nil {
		return nil, err
	}
	content, err := new(reader).text(w.root, at.path, at.info.Size())
	if err != nil {
		return nil, describe(name, err)
	}
	return w.redactor.Bytes(content), nil
}

// Attach reads a context file, which may lie outside the workspace, and returns
// the name under which it can be read and searched from now on.
func (w *Workspace) Attach(file string) (name string, err error) {
	content, err := w.readContext(file)
	if err != nil {
		return "", protocol.Errorf(protocol.CodeUsageInvalid, "context file %v", describe(file, err)).
			Suggest("Name a text file of at most %s that is no credential file.", text.Size(maxReadBytes))
	}
	name = "context:" + filepath.Base(file)
	for n := 2; w.attached[name] != nil; n++ {
		name = fmt.Sprintf("context:%d-%s", n, filepath.Base(file))
	}
	// Colour codes go first, because they can split a secret.
	plain := make([]byte, 0, len(content))
	for line := range bytes.Lines(content) {
		plain = append(plain, text.StripControl(string(line))...)
	}
	w.attached[name] = w.redactor.Bytes(plain)
	return name, nil
}

func (w *Workspace) readContext(name string) ([]byte, error) {
	// The user chose the name, but a pull request may have made it a link.
	given, _ := filepath.Abs(name)
	resolved, _ := filepath.EvalSymlinks(given)
	inner, inside := w.relative(given)
	if inside && w.CheckRead(inner) != nil || !inside && pathrule.Unreadable(filepath.ToSlash(given+"/"+resolved)) {
		return nil, errors.New("it is a credential file or one of git's, or a link out of the workspace")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var size int64
	if info, err := file.Stat(); err == nil {
		size = info.Size()
	}
	return new(reader).read(file, size)
}

// A reader reads whole files into one buffer, so each result lasts until the
// next call.
type reader struct{ buffer []byte }

// text returns a file's text in UTF-8, not yet redacted.
func (r *reader) text(dir *os.Root, name string, size int64) ([]byte, error) {
	file, err := dir.OpenFile(name, readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.read(file, size)
}

// read reads a file whose size is likely the given one, or unknown if zero. It
// gives up on a binary file after the first block.
func (r *reader) read(file io.Reader, size int64) ([]byte, error) {
	if size == 0 {
		data, err := text.ReadLimited(file, maxReadBytes)
		if err != nil {
			return nil, err
		}
		return decodeText(data)
	}
	const firstBlock = 128 << 10
	head, err := r.fill(file, 0, min(size, firstBlock))
	switch {
	case err != nil:
		return nil, err
	case size <= firstBlock:
		return decodeText(head)
	case encodingOf(head).isBinary(head):
		return nil, errBinary
	case size > maxReadBytes:
		return nil, fmt.Errorf("%w: the limit is %s", text.ErrTooLarge, text.Size(maxReadBytes))
	}
	data, err := r.fill(file, len(head), size)
	if err != nil {
		return nil, err
	}
	return decodeText(data)
}

// fill reads until the buffer, which has from bytes, has size or the file ends.
func (r *reader) fill(file io.Reader, from int, size int64) ([]byte, error) {
	if int64(len(r.buffer)) < size {
		r.buffer = append(r.buffer[:from], make([]byte, size-int64(from))...)
		r.buffer = r.buffer[:cap(r.buffer)]
	}
	n, err := io.ReadFull(file, r.buffer[from:size])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return r.buffer[:from+n], err
}
