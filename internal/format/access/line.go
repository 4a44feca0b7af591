package access

import (
	"strings"

	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/logline"
)

// A line is
//
//	client ident user [time] "request" status bytes "referer" "agent"
//
// of which the common format lacks the last two. Whatever stands before the client (a virtual host) or after the last
// field (timings, forwarding addresses) is passed over.

const (
	noTime    = `is not an access log line, which starts: client - user [time] "request" status bytes`
	noStatus  = "has no status after its request; the line may be cut off"
	noSize    = "has no size after its status; the line may be cut off"
	timeBytes = len("02/Jan/2026:15:04:05 +0000")
)

// split sets cells to those of the line data[at:end], or returns the reason why it is unreadable.
func (s *syntax) split(data string, at, end int, cells *[width]cell.Cell) (reason string) {
	data = data[:end]
	opening, closing := findTime(data, at)
	if closing < 0 || !splitWho(data, at, opening-1, cells) {
		return noTime
	}
	cells[ts] = cell.At(opening+1, closing, cell.Bare)

	// Not every server escapes the quotes in a request, so it is the status after one that ends it.
	from := closing + len(`] "`)
	to := closingQuote(data, from)
	for ; to < end && !isStatus(data[to+1:]); to = closingQuote(data, to+1) {
	}
	if to == end {
		return noStatus
	}
	cells[request] = logline.Dashed(data, from, to)
	if s.requestParts {
		splitRequest(data, from, to, (*requestParts)(cells[method:]))
	}

	from = to + len(`" `)
	if to = from + len("200"); data[from] == '-' {
		to = from + 1
	}
	cells[status] = logline.Dashed(data, from, to)
	if from = to + 1; from >= end {
		return noSize
	}
	to = cell.Near(data, from, end, ' ')
	cells[bytes] = logline.Dashed(data, from, to)
	if s.headers {
		cells[referer], to = quotedField(data, to)
		cells[agent], _ = quotedField(data, to)
	}
	return ""
}

// findTime returns the offsets of the brackets that the request follows, or -1. A user's name may hold brackets too.
func findTime(data string, at int) (opening, closing int) {
	const after = `] "`
	opening = cell.Index(data, at, len(data), '[')
	if closing = opening + 1 + timeBytes; closing < len(data) && strings.HasPrefix(data[closing:], after) && data[opening+3] == '/' {
		return opening, closing
	}
	closing = strings.Index(data[at:], after)
	if opening = strings.LastIndexByte(data[at:at+max(closing, 0)], '['); opening < 0 {
		return -1, -1
	}
	return at + opening, at + closing
}

// splitWho finds the client and the user in data[at:end], and reports whether it could.
func splitWho(data string, at, end int, cells *[width]cell.Cell) bool {
	if end <= at || data[end] != ' ' {
		return false
	}
	const anonymous = " - -"
	if to := cell.Near(data, at, end, ' '); data[to:end] == anonymous {
		cells[client], cells[remoteUser] = logline.Dashed(data, at, to), cell.Cell{}
		return true
	}
	// A user's name may hold blanks, but the ident is one word, and nearly always a dash.
	to := strings.Index(data[at:end], " - ")
	if to < 0 {
		to = cell.Index(data, at, end, ' ') - at
	}
	to += at
	user := cell.Index(data, min(to+1, end), end, ' ') + 1
	if user > end {
		return false
	}
	cells[client], cells[remoteUser] = logline.Dashed(data, at+strings.LastIndexByte(data[at:to], ' ')+1, to), logline.Dashed(data, user, end)
	return true
}

// isStatus reports whether s starts with a blank and then three digits, or a dash and a size.
func isStatus(s string) bool {
	if len(s) >= 4 && s[0] == ' ' && s[1]-'1' < 9 && s[2]-'0' <= 9 && s[3]-'0' <= 9 {
		return len(s) == 4 || s[4] == ' '
	}
	return strings.HasPrefix(s, " - ")
}

// requestParts are the cells of the method, the path and the protocol.
type requestParts [3]cell.Cell

// splitRequest finds "method path protocol" in data[from:to]. The path may hold blanks, and HTTP/0.9 names no protocol.
// Any other request has none of the three.
func splitRequest(data string, from, to int, parts *requestParts) {
	*parts = requestParts{}
	first := from
	for first < to && (data[first]-'A' < 26 || data[first] == '-' || data[first] == '_' || data[first]-'a' < 26) {
		first++
	}
	if first == from || first+1 >= to || data[first] != ' ' {
		return
	}
	last := to - len(" HTTP/1.1")
	if last <= first || !strings.HasPrefix(data[last:], " HTTP/1.") {
		last = first + strings.LastIndexByte(data[first:to], ' ')
		if last == first || !strings.HasPrefix(data[last:to], " HTTP/") {
			if last = to; data[first+1] != '/' {
				return
			}
		}
	}
	parts[0], parts[1] = cell.At(from, first, cell.Bare), cell.At(first+1, last, cell.Bare)
	if last < to {
		parts[2] = cell.At(last+1, to, cell.Bare)
	}
}

// quotedField returns the quoted field after the blank at data[at], if there is one, and where it ends.
// It ends with the line if that is cut off.
func quotedField(data string, at int) (cell.Cell, int) {
	if at >= len(data) || !strings.HasPrefix(data[at:], ` "`) {
		return cell.Cell{}, len(data)
	}
	to := closingQuote(data, at+2)
	for to+1 < len(data) && data[to+1] != ' ' {
		to = closingQuote(data, to+1)
	}
	return logline.Dashed(data, at+2, to), to + 1
}

// closingQuote returns the offset of the first quote from at on that no backslash escapes, or len(data).
// There must be a quote somewhere before at.
func closingQuote(data string, at int) int {
	for ; ; at++ {
		if at = cell.Index(data, at, len(data), '"'); at == len(data) {
			return at
		}
		plain := at - 1
		for data[plain] == '\\' {
			plain--
		}
		if (at-plain)%2 == 1 {
			return at
		}
	}
}
