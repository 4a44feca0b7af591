package format

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Formats register from their init functions, so the maps are read-only by the time anything looks.
var (
	inputs  = map[string]Input{}
	outputs = map[string]Output{}
)

// RegisterInput makes a format available for reading.
func RegisterInput(f Input) { inputs[f.Name] = f }

// RegisterOutput makes a format available for writing.
func RegisterOutput(f Output) { outputs[f.Name] = f }

// InputNames returns the readable formats, sorted.
func InputNames() []string { return slices.Sorted(maps.Keys(inputs)) }

// OutputNames returns the writable formats, sorted.
func OutputNames() []string { return slices.Sorted(maps.Keys(outputs)) }

// InputNamed returns the readable format with the given name.
func InputNamed(name string) (Input, bool) {
	f, ok := inputs[strings.ToLower(name)]
	return f, ok
}

// OutputNamed returns the writable format with the given name.
func OutputNamed(name string) (Output, bool) {
	f, ok := outputs[strings.ToLower(name)]
	return f, ok
}

// InputOfFile returns the format that a file's name says it has.
func InputOfFile(name string) (Input, bool) {
	extension := filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".zst"), ".gz"))
	for _, f := range inputs {
		if slices.Contains(f.Extensions, extension) {
			return f, true
		}
	}
	return Input{}, false
}

// Detect returns the format that a file's name says it has or, failing that, that its first bytes most resemble.
func Detect(name string, head []byte) (Input, bool) {
	if f, ok := InputOfFile(name); ok {
		return f, true
	}
	var best Input
	bestScore := 0
	for _, name := range InputNames() {
		f := inputs[name]
		if f.Recognize == nil {
			continue
		}
		if score := f.Recognize(head); score > bestScore {
			best, bestScore = f, score
		}
	}
	return best, bestScore > 0
}
