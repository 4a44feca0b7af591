package syslog

import (
	"strings"

	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/logline"
)

// A line is one of
//
//	<priority>Jan  2 03:04:05 host app[pid]: message
//	<priority>2026-01-02T03:04:05Z host app[pid]: message
//	<priority>1 2026-01-02T03:04:05Z host app pid id [structured data] message
//
// Files leave out the priority of the first two, and a local sender the host. Each function here is given data that
// ends with the line.

const (
	noTime       = "is not a syslog line, which starts with a time such as Jan  2 03:04:05 or 2026-01-02T03:04:05Z"
	noHeader     = "ends within its RFC 5424 header, which is: time host app pid id data"
	badStructure = "has structured data that is neither a dash nor closed brackets"
)

// split sets cells to those of the line data[at:], or returns the reason why it is unreadable.
func split(data string, at int, cells *[width]cell.Cell) (reason string) {
	*cells = [width]cell.Cell{}
	if end := priorityEnd(data, at); end > at {
		cells[facility] = cell.At(at+1, end-1, derived)
		cells[severity] = cells[facility]
		if at = end; strings.HasPrefix(data[at:], "1 ") {
			return splitVersioned(data, at+len("1 "), cells)
		}
	}
	end := yearlessEnd(data, at)
	switch {
	case end > at:
		cells[ts] = cell.At(at, end, derived)
	case len(data)-at >= len("2006-01-02T15:04:05") && data[at+4] == '-' && data[at+10] == 'T':
		end = wordEnd(data, at+len("2006-01-02T15:04:05"))
		cells[ts] = cell.At(at, end, cell.Bare)
	default:
		return noTime
	}
	at = after(data, end)
	if end = wordEnd(data, at); end > at && (data[end-1] != ':' || strings.HasSuffix(data[at:end], "::")) {
		cells[host], at = cell.At(at, end, cell.Bare), after(data, end)
	}
	cells[message] = cell.At(splitTag(data, at, cells), len(data), cell.Bare)
	return ""
}

func wordEnd(data string, at int) int { return cell.Near(data, at, len(data), ' ') }

// after returns the start of the word that follows the one ending at end.
func after(data string, end int) int { return min(end+1, len(data)) }

// priorityEnd returns the offset after the priority at data[at], or at if there is none.
func priorityEnd(data string, at int) int {
	const most = 23*8 + 7
	if at == len(data) || data[at] != '<' {
		return at
	}
	end, priority := at+1, 0
	for ; end < min(len(data), at+len("<191")) && isDigit(data[end]); end++ {
		priority = priority*10 + int(data[end]-'0')
	}
	if end == at+1 || end == len(data) || data[end] != '>' || priority > most {
		return at
	}
	return end + 1
}

// splitTag finds "app: " or "app[pid]: " at data[at], and returns where the message starts.
func splitTag(data string, at int, cells *[width]cell.Cell) int {
	end := wordEnd(data, at)
	colon := end - 1
	if colon <= at || data[colon] != ':' {
		return at
	}
	name := colon
	if data[colon-1] == ']' {
		if bracket := strings.LastIndexByte(data[at:colon], '['); bracket > 0 {
			name = at + bracket
			cells[pid] = logline.Optional(data, name+1, colon-1)
		}
	}
	cells[app] = cell.At(at, name, cell.Bare)
	return after(data, end)
}

func splitVersioned(data string, at int, cells *[width]cell.Cell) (reason string) {
	const messageID = pid + 1
	for slot := ts; slot <= messageID; slot++ {
		end := wordEnd(data, at)
		if end == len(data) {
			return noHeader
		}
		if slot != messageID {
			cells[slot] = logline.Optional(data, at, end)
		}
		at = end + 1
	}
	end := structureEnd(data, at)
	if end == at || end < len(data) && data[end] != ' ' {
		return badStructure
	}
	if end < len(data) {
		cells[message] = cell.At(len(data)-len(strings.TrimPrefix(data[end+1:], cell.BOM)), len(data), cell.Bare)
	}
	return ""
}

// structureEnd returns the offset after the structured data at data[start], or start if it is malformed.
func structureEnd(data string, start int) int {
	if strings.HasPrefix(data[start:], "-") {
		return start + 1
	}
	at := start
	for ; at < len(data) && data[at] == '['; at++ {
		for quoted := false; at < len(data) && (quoted || data[at] != ']'); at++ {
			switch data[at] {
			case '"':
				quoted = !quoted
			case '\\':
				at++
			}
		}
		if at >= len(data) {
			return start
		}
	}
	return at
}

func isDigit(b byte) bool { return b-'0' <= 9 }
