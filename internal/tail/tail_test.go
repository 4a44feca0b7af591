//go:build unix

package tail

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// unwrap stands in for a compression: its files start with a Z that is not content.
func unwrap(r io.Reader) (io.Reader, bool) {
	text, _ := io.ReadAll(r)
	content, packed := bytes.CutPrefix(text, []byte("Z"))
	return bytes.NewReader(content), packed
}

func TestUnreadRowsComeFromTheCopyOfAFileThatIsEmptiedMeanwhile(t *testing.T) {
	t.Chdir(t.TempDir())
	w, text := &Watcher{List: func() ([]string, error) { return filepath.Glob("*") }, Unpack: unwrap}, strings.Repeat("a row\n", 1000)
	defer w.Close()
	must(t, os.WriteFile("log", []byte(text), 0o600), w.Poll(), w.Examine())
	var got bytes.Buffer
	_, err := io.CopyN(&got, w.Logs()[0], 100)
	must(t, err, os.WriteFile("log.z", []byte("Z"+text), 0o600), w.Poll(), os.Truncate("log", 0))
	for range 3 {
		must(t, w.Examine())
		if _, err := io.Copy(&got, w.Logs()[0]); !errors.Is(err, ErrCaughtUp) {
			t.Fatal(err)
		}
	}
	if got.String() != text || len(w.Logs()) != 1 {
		t.Errorf("got %d of %d bytes, from %d logs", got.Len(), len(text), len(w.Logs()))
	}
}
