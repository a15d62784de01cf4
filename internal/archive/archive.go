// Package archive unpacks tar.gz and zip files that may be hostile.
package archive

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"a3s-action/internal/text"
)

// ErrUnsafe is wrapped by the error for an entry that reaches outside the folder.
var ErrUnsafe = errors.New("reaches outside its folder")

// Options bound an archive. Past a limit the error wraps [text.ErrTooLarge].
type Options struct {
	MaxBytes   int64 // of all files together, unpacked
	MaxEntries int
	// Tree is for a repository's tarball: the top folder is taken off each name,
	// nothing is executable, and a link that leads outside is left out instead
	// of being refused.
	Tree bool
}

// An entry is what the two formats have in common.
type entry struct {
	name string
	mode fs.FileMode
	link string
	size uint64 // as declared; both readers refuse a body that is longer
	body io.Reader
}

// UnpackTarGz unpacks r into dir, which must exist and should be empty. After
// an error, dir holds a part of the archive.
func UnpackTarGz(r io.Reader, dir string, options Options) error {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return err
	}
	// Headers and skipped entries are bounded too.
	bounded := &io.LimitedReader{R: unzipped, N: options.MaxBytes + int64(options.MaxEntries+1)*8192}
	return unpack(dir, options, func(u *unpacker) error {
		err := u.addTar(tar.NewReader(bounded))
		if err == nil {
			_, err = io.Copy(io.Discard, bounded) // gzip checks its sum at the end
		}
		if bounded.N == 0 {
			return u.tooManyBytes()
		}
		return err
	})
}

func (u *unpacker) addTar(archive *tar.Reader) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		mode := header.FileInfo().Mode()
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeLink:
			mode |= fs.ModeIrregular
		}
		if err := u.add(entry{header.Name, mode, header.Linkname, uint64(header.Size), archive}); err != nil {
			return err
		}
	}
}

// UnpackZip is like [UnpackTarGz] for the zip file at the given path.
func UnpackZip(file, dir string, options Options) error {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	return unpack(dir, options, func(u *unpacker) error {
		for _, member := range archive.File {
			if err := u.addZip(member); err != nil {
				return err
			}
		}
		return nil
	})
}

func (u *unpacker) addZip(member *zip.File) error {
	body, err := member.Open()
	if err != nil {
		return err
	}
	defer body.Close()
	var link []byte
	if member.Mode().Type() == fs.ModeSymlink {
		if link, err = text.ReadLimited(body, 4096); err != nil {
			return err
		}
	}
	return u.add(entry{member.Name, member.Mode(), string(link), member.UncompressedSize64, body})
}

type unpacker struct {
	Options
	root    *os.Root
	bytes   int64
	entries int
	links   []entry
}

func unpack(dir string, options Options, addAll func(*unpacker) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	u := &unpacker{Options: options, root: root}
	if err := addAll(u); err != nil {
		return err
	}
	return u.makeLinks()
}

func (u *unpacker) add(e entry) error {
	if u.entries++; u.entries > u.MaxEntries {
		return fmt.Errorf("the archive is %w: the limit is %d entries", text.ErrTooLarge, u.MaxEntries)
	}
	if !filepath.IsLocal(e.name) {
		return fmt.Errorf("the entry %q %w", e.name, ErrUnsafe)
	}
	if e.name = path.Clean(e.name); u.Tree {
		if _, e.name, _ = strings.Cut(e.name, "/"); e.name == "" {
			return nil
		}
	}
	if err := u.root.MkdirAll(path.Dir(e.name), 0o755); err != nil {
		return err
	}
	switch e.mode.Type() {
	case fs.ModeDir:
		return u.root.MkdirAll(e.name, 0o755)
	case fs.ModeSymlink:
		u.links = append(u.links, e)
		return nil
	case 0:
		return u.write(e)
	default:
		return fmt.Errorf("the entry %q is neither a file, a folder nor a symbolic link", e.name)
	}
}

func (u *unpacker) write(e entry) error {
	if e.size > uint64(u.MaxBytes-u.bytes) {
		return u.tooManyBytes()
	}
	u.bytes += int64(e.size)
	perm := fs.FileMode(0o644)
	if e.mode&0o111 != 0 && !u.Tree {
		perm = 0o755
	}
	file, err := u.root.OpenFile(e.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, e.body)
	return errors.Join(err, file.Close())
}

func (u *unpacker) tooManyBytes() error {
	return fmt.Errorf("the archive is %w: the limit is %s unpacked", text.ErrTooLarge, text.Size(u.MaxBytes))
}

// makeLinks runs last, so that nothing is written through a link. It checks the
// links once they all exist, since one can lead outside by way of another.
func (u *unpacker) makeLinks() error {
	for _, e := range u.links {
		if err := u.root.Symlink(e.link, e.name); err != nil && !u.Tree {
			return err
		}
	}
	for _, e := range u.links {
		if _, err := u.root.Stat(e.name); err == nil || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if !u.Tree {
			return fmt.Errorf("the link %q %w", e.name, ErrUnsafe)
		}
		if err := u.root.Remove(e.name); err != nil {
			return err
		}
	}
	return nil
}
