package syntax

import (
	"slices"
	"strings"
)

// Sizes take only units of fixed length; an INTERVAL may also use the calendar's.
var (
	sizeUnits = strings.Fields(`MICROSECONDS MILLISECONDS SECONDS MINUTES HOURS DAYS WEEKS
		MICROSECOND MILLISECOND SECOND MINUTE HOUR DAY WEEK`)
	intervalUnits = slices.Concat(sizeUnits, strings.Fields("MONTHS YEARS MONTH YEAR"))
)

const unitsHint = "the units are MICROSECONDS, MILLISECONDS, SECONDS, MINUTES, HOURS, DAYS and WEEKS"

// afterSize holds the words that may follow a size in ticks. Any other word is meant as a unit.
var afterSize = setOf("SLIDE PRECEDING FOLLOWING RECENT ORDER LIMIT OFFSET FETCH CREATE KEY")

func (p *parser) sizeOrCount(rows bool) Expr {
	if rows {
		return p.rowCount()
	}
	return p.size()
}

func (p *parser) rowCount() Expr {
	t := p.peek()
	if t.kind != numberToken || strings.ContainsAny(t.value, ".eE") {
		p.expected("a whole number of rows")
	}
	count := p.literal(NumberLiteral, t.value)
	if slices.Contains(intervalUnits, p.peek().key) {
		p.fail(Errorf(p.since(t.Pos).through(p.here()), "ROWS counts rows, not time").WithHint("use RANGE for a length of time"))
	}
	return count
}

// size parses a number of ticks, or a length of time: 5 MINUTES, an INTERVAL or '5 minutes'.
func (p *parser) size() Expr {
	t := p.peek()
	switch {
	case t.kind == numberToken:
		number := p.literal(NumberLiteral, t.value)
		if unit := p.acceptOne(sizeUnits...); unit != "" {
			return p.interval(t.Pos, withUnit(t.value, unit))
		}
		if word := p.peek(); word.isName() && !afterSize[word.key] {
			p.tried = append(p.tried, "SLIDE", "PRECEDING", "FOLLOWING")
			p.expectedHint("a unit of time", unitsHint)
		}
		return number
	case t.kind == stringToken:
		p.next()
		p.accept("::", "INTERVAL")
		return p.interval(t.Pos, p.withOptionalUnit(t.value))
	case p.at("INTERVAL"):
		return p.intervalLiteral()
	}
	p.expectedHint("a size", "write a length of time such as 5 MINUTES, or a number of ticks")
	return nil
}

// atIntervalLiteral tells INTERVAL as a keyword from a column of that name, as in "interval - 5".
func (p *parser) atIntervalLiteral() bool {
	t := p.peekAt(1)
	return t.kind == stringToken || t.kind == numberToken ||
		t.key == "-" && p.peekAt(2).kind == numberToken && slices.Contains(intervalUnits, p.peekAt(3).key)
}

// intervalLiteral parses INTERVAL '90 seconds', INTERVAL '5' MINUTE or INTERVAL 5 MINUTES.
func (p *parser) intervalLiteral() Expr {
	start := p.next().Pos
	if p.peek().kind == stringToken {
		return p.interval(start, p.withOptionalUnit(p.next().value))
	}
	sign := p.acceptOne("-")
	if p.peek().kind != numberToken {
		p.expected("a length of time such as '90 seconds'")
	}
	number := sign + p.next().value
	unit := p.acceptOne(intervalUnits...)
	if unit == "" {
		p.expectedHint("a unit of time", unitsHint)
	}
	return p.interval(start, withUnit(number, unit))
}

// withOptionalUnit completes text with the unit at the cursor, if text is a bare number.
// After any other text the same word is an alias.
func (p *parser) withOptionalUnit(text string) string {
	if strings.Trim(text, " +-.0123456789") != "" {
		return text
	}
	if unit := p.acceptOne(intervalUnits...); unit != "" {
		return withUnit(strings.TrimSpace(text), unit)
	}
	// Taken for an alias, a misspelt unit would silently change the length.
	if _, misspelt := nearKeyword(p.peek(), intervalUnits); misspelt {
		p.expected("a unit of time")
	}
	return text
}

func withUnit(number, unit string) string {
	return number + " " + strings.ToLower(strings.TrimSuffix(unit, "S"))
}

func (p *parser) interval(start Pos, text string) Expr {
	pos := p.since(start)
	return castString(pos, text, TypeName{Pos: pos, Name: "interval"})
}
