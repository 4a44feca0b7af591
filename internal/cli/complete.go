package cli

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/weir-dsms/weir/internal/format/table"
	"github.com/weir-dsms/weir/internal/syntax"
)

const keywords = `ALERT AND ASOF BETWEEN BIGINT BOOLEAN BY CASE CREATE DAYS DECIMAL DESC DESCRIBE DISTINCT DOUBLE DSTREAM ELSE EMIT END
	EVERY EXCEPT EXISTS EXPLAIN FILTER FROM GROUP HAVING HOP HOURS INTERSECT INTERVAL ISTREAM JOIN LEFT LIKE LIMIT MINUTES NOT NULL
	ORDER OVER PARTITION QUALIFY RANGE REPLACE ROWS RSTREAM SECONDS SELECT SESSION SINK SLIDE STREAM TABLE TEXT THEN TIMESTAMP
	TUMBLE UNBOUNDED UNION USING VALUES VIEW WATERMARK WHEN WHERE WITH`

// complete returns what has been typed of the word or path before the cursor, and the ways to finish it.
func (s *shell) complete(ctx context.Context, before, after string) (typed string, candidates []string) {
	if strings.Count(before, "'")%2 == 1 {
		typed = before[strings.LastIndexByte(before, '\'')+1:]
		return typed, completePath(typed, !strings.HasPrefix(after, "'"))
	}
	typed = before[len(strings.TrimRightFunc(before, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })):]
	names := slices.Concat(s.engine.Names(), s.columnsOf(ctx, before+after))
	if typed != "" {
		words, inCase := keywords+" "+strings.Join(s.engine.Functions().Names(), " "), strings.ToLower
		if typed == strings.ToUpper(typed) {
			inCase = strings.ToUpper
		}
		names = append(names, strings.Fields(inCase(words))...)
	}
	// SQL does not mind letter case, so what has been typed stays as it is.
	for _, name := range names {
		if len(name) >= len(typed) && strings.EqualFold(name[:len(typed)], typed) && syntax.IsWord(name) {
			candidates = append(candidates, typed+name[len(typed):])
		}
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return typed, slices.CompactFunc(candidates, strings.EqualFold)
}

func completePath(typed string, closeQuote bool) (candidates []string) {
	folder, start := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that cannot be read has nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case !strings.HasPrefix(name, start) || start == "" && name[0] == '.' || table.Escape(name) != name || strings.Contains(name, "'"):
		case isFolder(folder + name):
			candidates = append(candidates, folder+name+"/")
		case closeQuote:
			candidates = append(candidates, folder+name+"'")
		default:
			candidates = append(candidates, folder+name)
		}
	}
	return candidates
}

// columnsOf returns the columns of the files, streams, tables and views that unfinished SQL mentions.
func (s *shell) columnsOf(ctx context.Context, sql string) (columns []string) {
	for _, mention := range regexp.MustCompile(`(?i)\b(?:FROM|JOIN|TUMBLE|HOP|SESSION)[\s(]+('[^']+'|\w+)`).FindAllStringSubmatch(sql, -1) {
		columns = append(columns, s.engine.Columns(ctx, mention[1])...)
	}
	return columns
}
