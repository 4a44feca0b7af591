package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSamplesAreCurrent(t *testing.T) {
	for name := range samples {
		have, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		if string(have) != generate(name) {
			t.Errorf("examples/%s is out of date; run go run ./examples/gen examples", name)
		}
	}
}
