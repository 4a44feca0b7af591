package kernel

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
)

// cachedKernels bounds the memory of a call whose settings vary from row to row.
const cachedKernels = 256

// Specialize binds a function whose TEXT arguments at the given positions are settings, such as a pattern,
// a unit or a zone, that are worth compiling. The kernel that compile returns sees only the other arguments.
// Constant settings are compiled once, and a bad one is an error; varying ones are cached, and a bad one
// fails its row.
func Specialize(compile func(settings []string) (Kernel, error), positions ...int) Binder {
	return BindFunc(func(site Site) (Kernel, error) {
		var others []int
		var constants []string
		for i, arg := range site.Args {
			if !slices.Contains(positions, i) {
				others = append(others, i)
			} else if arg.Constant != nil {
				constants = append(constants, arg.Constant.Texts[0])
			}
		}
		if len(constants) == len(positions) {
			k, err := compile(constants)
			return k.Reading(others...), err
		}
		s := &switcher{compile: compile, positions: positions, others: others, cache: map[string]Kernel{}}
		s.views = make([]column.Vector, len(others))
		for i := range s.views {
			s.frame.Args = append(s.frame.Args, &s.views[i])
		}
		s.frame.Out = &column.Vector{Type: site.Result}
		return Kernel{Run: s.run, Fails: true}, nil
	})
}

// A switcher cuts a batch into runs of rows with the same settings, and gives each run to its kernel.
type switcher struct {
	compile           func(settings []string) (Kernel, error)
	positions, others []int
	cache             map[string]Kernel
	key               []byte
	views             []column.Vector
	frame             Frame
}

func (s *switcher) run(f *Frame) {
	for from, n := 0, f.Out.Len(); from < n; {
		to := from + 1
		if !f.Out.IsNull(from) {
			for to < n && !f.Out.IsNull(to) && s.sameSettings(f, from, to) {
				to++
			}
			s.runRows(f, from, to)
		}
		from = to
	}
}

func (s *switcher) sameSettings(f *Frame, i, j int) bool {
	for _, p := range s.positions {
		if texts := f.Args[p].Texts; texts[i] != texts[j] {
			return false
		}
	}
	return true
}

func (s *switcher) runRows(f *Frame, from, to int) {
	for i, p := range s.others {
		s.views[i] = f.Args[p].Slice(from, to)
	}
	part := s.frame.Out
	part.Reset(to - from)
	s.frame.Reset()
	s.kernelFor(f, from).Run(&s.frame)
	for _, failure := range s.frame.Failures {
		f.Fail(from+int(failure.Row), failure.Fault)
	}
	for i := range to - from {
		switch {
		case part.IsNull(i):
			f.Out.SetNull(from + i)
		case part.Type.Storage() == column.Varying:
			f.SetText(from+i, column.ViewBytes(part.Texts[i]), OK)
		case part.Type.Storage() == column.Wide:
			f.Out.Wides[from+i] = part.Wides[i]
		default:
			f.Out.Words[from+i] = part.Words[i]
		}
	}
}

func (s *switcher) kernelFor(f *Frame, row int) Kernel {
	s.key = s.key[:0]
	for _, p := range s.positions {
		s.key = append(append(s.key, f.Args[p].Texts[row]...), 0xff) // no UTF-8 text holds this byte
	}
	if k, ok := s.cache[string(s.key)]; ok {
		return k
	}
	key := string(s.key)
	k, err := s.compile(strings.Split(key, "\xff")[:len(s.positions)])
	if err != nil {
		k = Failing(err)
	}
	if len(s.cache) == cachedKernels {
		clear(s.cache)
	}
	s.cache[key] = k
	return k
}

// Failing returns a kernel that fails every row with err.
func Failing(err error) Kernel {
	fault := FaultOf(err)
	return Checked(func(f *Frame) {
		for i := range f.Out.Len() {
			f.Fail(i, fault)
		}
	})
}
