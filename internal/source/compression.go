package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

// A compression is known by its first bytes, whatever the file is called.
type compression struct {
	magic string
	open  func(io.Reader) (io.Reader, error)
}

var compressions = []compression{
	{"\x1f\x8b", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(bufio.NewReaderSize(r, 64<<10)) }},
	{"\x28\xb5\x2f\xfd", openZstd},
	{"\x50\x2a\x4d\x18", openZstd}, // a skippable frame, with which pzstd begins
	// UTF-16, which Excel and PowerShell write, is unpacked in the same way.
	{"\xff\xfe", fromUTF16},
	{"\xfe\xff", fromUTF16},
	// Read as text, these would pass for a CSV header.
	{"\xfd7zXZ", refuse("xz", "xz -dc")},
	{"BZh91AY&SY", refuse("bzip2", "bzip2 -dc")},
	{"\x04\x22\x4d\x18", refuse("lz4", "lz4 -dc")},
	{"PK\x03\x04", refuse("zip", "unzip -p")},
}

// openZstd asks for no concurrency, so the decoder has no goroutines and needs no closing.
func openZstd(r io.Reader) (io.Reader, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
}

func fromUTF16(r io.Reader) (io.Reader, error) {
	return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(r), nil
}

// A lineEnder turns the carriage returns that end the lines of some old files into line feeds.
type lineEnder struct{ io.Reader }

func (l lineEnder) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte{'\r'}, []byte{'\n'}))
	return n, err
}

func refuse(name, command string) func(io.Reader) (io.Reader, error) {
	return func(io.Reader) (io.Reader, error) {
		return nil, fmt.Errorf("it is packed with %s, and weir unpacks only gzip and zstd; pipe it through %s and read stdin", name, command)
	}
}

// compressionOf returns the compression that r starts with, or nil.
func compressionOf(r *bufio.Reader) *compression {
	for i, c := range compressions {
		if startsWith(r, c.magic) {
			return &compressions[i]
		}
	}
	return nil
}

// startsWith takes nothing out of r, and looks at a further byte only while all so far match, so it does not wait on
// a live input that has sent a short line.
func startsWith(r *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if head, _ := r.Peek(n); string(head) != magic[:n] {
			return false
		}
	}
	return true
}

// peeker returns a reader for startsWith. Its buffer is so small that reads of rows go around it.
func peeker(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 16) }

func (c *compression) unpack(r io.Reader) (io.Reader, error) {
	unpacked, err := c.open(r)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrHeader) {
		err = asDamage(compressed, err)
	}
	return &unpacker{from: unpacked}, err
}

// ErrDamaged marks a fault in compressed or binary data. The rows before it are good, and none after it can be found.
var ErrDamaged = errors.New("the data is damaged")

type damage struct{ error }

func (damage) Is(target error) bool { return target == ErrDamaged }

const compressed = "compressed"

// An unpacker tells damage from a failure to read, and gives the same error on every read after the first.
type unpacker struct {
	from io.Reader
	err  error
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if u.err == nil {
		n, err = u.from.Read(p)
		u.err = asDamage(compressed, err)
	}
	return n, u.err
}

// asDamage takes any error from reading some kind of data for damage, unless it came from the file itself.
func asDamage(kind string, err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return damage{fmt.Errorf("the %s data is cut off, so the rest is missing; is the file still being written or copied?", kind)}
	case err == nil || errors.Is(err, io.EOF) || errors.Is(err, errChanged) || errors.Is(err, ErrDamaged) || errors.As(err, new(*fs.PathError)):
		return err
	}
	return damage{fmt.Errorf("the %s data is damaged (%w), so the rest cannot be read; fetch the file again", kind, err)}
}
