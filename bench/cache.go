package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
)

// cached returns the path of a file or folder in the cache, and has create make it if it is not there.
// It gets its name only when it is whole, so an interrupted run leaves nothing that a later one would trust.
func (b *bench) cached(name string, create func(path string) error) (string, error) {
	path := filepath.Join(b.dir, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	b.tell("generating %s", path)
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(b.dir, "partial-")
	if err != nil {
		return "", err
	}
	made := filepath.Join(partial, name)
	if err = create(made); err == nil {
		err = os.Rename(made, path)
	}
	return path, errors.Join(err, os.RemoveAll(partial))
}

// eventFile returns the path of a file of events. Its name has a checksum of the first rows, so that a change to the
// generator makes a new file.
func (b *bench) eventFile(l layout, rows int) (string, error) {
	sum := crc32.NewIEEE()
	if err := l.write(sum, b.seed, 1000); err != nil {
		return "", err
	}
	name := fmt.Sprintf("events-%d-seed%d-%08x.%s", rows, b.seed, sum.Sum32(), l.extension)
	return b.cached(name, func(path string) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		// Syncing keeps the write-back out of the first timings.
		return errors.Join(l.write(file, b.seed, rows), file.Sync(), file.Close())
	})
}

// overEvents returns a trial that is given the DDL of a CSV file of events.
func (b *bench) overEvents(name string, measure func(ddl string) ([]figure, error)) trial {
	return trial{name, func() ([]figure, error) {
		path, err := b.eventFile(csvLayout, b.rows)
		if err != nil {
			return nil, err
		}
		return measure(declareEvents(pathOption(path)))
	}}
}

func sqlText(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
