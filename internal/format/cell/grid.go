package cell

import (
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

// A grid is lines of bare fields, known only by the offsets of their separators and line feeds. Most columns are
// converted straight from those. Cells are made for the others, a column at a time.
type grid struct {
	offsets []int32
	width   int
}

// places is where one column's values lie, whether its block has cells or a grid. Each row has two offsets side by
// side, as a Cell has, and its value is data[first+skip:second].
type places struct {
	offsets *[2]int32
	stride  int // in bytes
	skip    int
	usual   Form
	// assumed is added to the form that follows the offsets. In a grid no form does, so it has every bit.
	assumed Form
}

func (b *Block) places(slot int, usual Form) places {
	if g := b.grid; g.width > 0 {
		return places{offsets: (*[2]int32)(g.offsets[slot:]), stride: 4 * g.width, skip: 1, usual: usual & Bare, assumed: ^Absent}
	}
	return places{offsets: (*[2]int32)(unsafe.Pointer(&b.cells[slot])), stride: b.width * int(unsafe.Sizeof(Cell{})), usual: usual}
}

func (p places) firstText(data string) string {
	if p.assumed == 0 && (*Cell)(unsafe.Pointer(p.offsets)).Form&p.usual == 0 {
		return ""
	}
	return data[int(p.offsets[0])+p.skip : p.offsets[1]]
}

// strip returns a column's cells from the given row on.
func (b *Block) strip(data string, slot, from int, usual Form) strip {
	s := newStrip(b.cells[from*b.width+slot:], b.width, usual)
	g := b.grid
	if g.width == 0 {
		return s
	}
	offsets, c := g.offsets[from*g.width+slot:], s.first
	for i := 1; i < len(offsets); i, c = i+g.width, s.after(c) {
		first, second := int(offsets[i-1])+1, int(offsets[i])
		if slot == g.width-1 {
			second = TrimCR(data, first, second)
		}
		*c = At(first, second, Bare-(Bare-Null)*Form(column.Bit(first == second)))
	}
	return s
}

// gridTexts sets rows until one is empty, and so NULL, or may end with a line's carriage return. It returns how many.
func gridTexts(data string, p places, out []string) int {
	at := unsafe.Pointer(p.offsets)
	for row := range out {
		offsets := (*[2]int32)(unsafe.Add(at, row*p.stride))
		text := data[offsets[0]+1 : offsets[1]]
		if text == "" || text[len(text)-1] == '\r' {
			return row
		}
		out[row] = text
	}
	return len(out)
}
