package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weir-dsms/weir/internal/suggest"
)

// Stdin is the path of standard input.
const Stdin = "-"

// findFiles returns the inputs that a path or glob names.
func findFiles(ctx context.Context, path string, stdin io.Reader) ([]*File, error) {
	if path == Stdin {
		return []*File{openFile("stdin", stdin)}, nil
	}
	names, err := expand(path)
	if err != nil {
		return nil, err
	}
	var files []*File
	for _, name := range names {
		info, err := os.Stat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, missingFile(name)
		case err != nil:
			return nil, err
		case info.Mode().IsRegular():
			files = append(files, &File{Name: name, found: info})
		case name != path: // a glob passes over folders and pipes
		case info.IsDir():
			return nil, fmt.Errorf("%s is a folder; name its files, as in '%s'", name, filepath.Join(name, "*.csv"))
		default:
			pipe, err := openPipe(ctx, name)
			return []*File{{Name: name, live: pipe, owned: pipe}}, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no regular file matches %s%s", path, whereLooked(path))
	}
	return files, nil
}

// openPipe waits for a named pipe to have a writer. The only way to end that wait is to be one for a moment.
func openPipe(ctx context.Context, name string) (*os.File, error) {
	opened := make(chan struct{})
	defer close(opened)
	defer context.AfterFunc(ctx, func() {
		// With both ends it cannot fail for want of a reader, however early it comes.
		if writer, err := os.OpenFile(name, os.O_RDWR|syscall.O_NONBLOCK, 0); err == nil {
			<-opened
			_ = writer.Close() // nothing was written
		}
	})()
	return os.Open(name)
}

func isGlob(path string) bool { return strings.ContainsAny(path, "*?[{") }

// expand returns the names that match a glob, sorted, or else the path itself.
func expand(path string) ([]string, error) {
	if _, err := os.Stat(path); err == nil || !isGlob(path) {
		return []string{path}, nil
	}
	// To pass over a folder that cannot be read would lose its rows silently.
	names, err := doublestar.FilepathGlob(path, doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fmt.Errorf("there is no file %s, and as a glob it leaves a bracket open", path)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func missingFile(name string) error {
	if name == "" {
		return errors.New("the path is empty; name a file, as in 'data.csv'")
	}
	neighbours, _ := filepath.Glob(filepath.Join(filepath.Dir(name), "*"))
	if near, ok := suggest.Nearest(filepath.Clean(name), neighbours); ok {
		return fmt.Errorf("there is no file %s; did you mean '%s'?", name, near)
	}
	return fmt.Errorf("there is no file %s%s", name, whereLooked(name))
}

func whereLooked(path string) string {
	switch {
	case strings.HasPrefix(path, "~"):
		return "; only a shell expands ~, so write the folder out"
	case filepath.IsAbs(path) || strings.Contains(path, "://"):
		return ""
	}
	return "; a relative path starts at the current directory"
}

// openFile treats r as a regular file if it is one.
func openFile(name string, r io.Reader) *File {
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			at, _ := f.Seek(0, io.SeekCurrent)
			return &File{Name: name, found: info, given: f, start: at}
		}
	}
	return &File{Name: name, live: r}
}
