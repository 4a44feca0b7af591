package engine_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/weir-dsms/weir/internal/engine"
)

func TestWaitForANamedPipeCanBeCancelled(t *testing.T) {
	for _, hasWriter := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "pipe")
		must(t, syscall.Mkfifo(path, 0o600))
		if hasWriter {
			silent, err := os.OpenFile(path, os.O_RDWR, 0)
			must(t, err)
			t.Cleanup(func() { must(t, silent.Close()) })
		}
		ctx, cancel := context.WithCancel(t.Context())
		config := engine.Config{Stdout: io.Discard, Monitor: &engine.Monitor{}}
		go func() {
			defer cancel()
			for config.Monitor.Status().Opening == "" {
				runtime.Gosched()
			}
		}()
		if err := engine.Run(ctx, config, "", "SELECT * FROM '"+path+"'"); err == nil || !strings.Contains(err.Error(), "canceled") {
			t.Errorf("with a writer %v: %v", hasWriter, err)
		}
	}
}
