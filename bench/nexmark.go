package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A market is a Nexmark data set. Its flags are those of nexmark/gen.
type market struct {
	events int
	seed   uint64
	flags  string
}

func (m market) name() string {
	return fmt.Sprintf("nexmark-%d-seed%d%s", m.events, m.seed, strings.ReplaceAll(m.flags, " ", ""))
}

// A record is the best run of one engine on one query, as nexmark/run.py writes it.
type record struct {
	Query   string  `json:"query"`
	Engine  string  `json:"engine"`
	Seconds float64 `json:"wall_s"`
	RSS     float64 `json:"rss_mib"`
}

// records are by engine, and then by query.
type records map[string]map[string]record

// A peer is an engine to beat: by a factor in the geometric mean and, unless it is zero, by another on every query.
type peer struct {
	name        string
	mean, least float64
}

// A nexmark runs the kit. It checks or times a data set once, however many trials ask.
type nexmark struct {
	*bench
	peers   []peer
	checked map[string]error
	timings map[string]records
}

func nexmarkTrials(b *bench) []trial {
	n := &nexmark{bench: b, peers: []peer{{"duckdb", 2, 0}}, checked: map[string]error{}, timings: map[string]records{}}
	if os.Getenv("FLINK_PREFIX") != "" {
		n.peers = append(n.peers, peer{"flink", 10, 4})
	} else {
		b.tell("$FLINK_PREFIX is not set, so the targets against Flink are not measured; see bench/nexmark/README.md")
	}
	standard := market{b.rows, b.seed, ""}
	return []trial{
		{"speed/csv", func() ([]figure, error) { return n.speed(standard, "csv") }},
		{"speed/jsonl", func() ([]figure, error) { return n.speed(standard, "jsonl") }},
		{"skew/zipf", func() ([]figure, error) {
			return n.skewed(standard, market{b.rows, b.seed + 1, "-formats csv -skew zipf -scatter"})
		}},
		{"skew/none", func() ([]figure, error) {
			return n.skewed(standard, market{b.rows, b.seed + 2, "-formats csv -skew none"})
		}},
		{"growth", n.growth},
	}
}

// kit runs a command of run.py on a data set.
func (n *nexmark) kit(command string, m market, format string, args ...string) error {
	duckDB, err := findDuckDB()
	if err != nil {
		return err
	}
	name := m.name()
	data, err := n.cached(name, func(path string) error {
		generate := fmt.Sprintf("run ./bench/nexmark/gen -events %d -seed %d %s -out", m.events, m.seed, m.flags)
		_, err := n.execute(n.goCommand(append(strings.Fields(generate), path)...))
		return err
	})
	if err != nil {
		return err
	}
	if n.queries != "" {
		args = slices.Concat(args, []string{"--queries"}, strings.Split(n.queries, ","))
	}
	script := filepath.Join(n.root, "bench", "nexmark", "run.py")
	common := []string{"-B", script, command, "--data", data, "--format", format, "--weir", n.binary(), "--duckdb", duckDB}
	cmd := exec.Command("python3", append(common, args...)...)
	cmd.Stdout, cmd.Stderr = n.log, n.log
	n.tell("%s %s, %s", command, name, format)
	if _, err := n.execute(cmd); err != nil {
		return fmt.Errorf("run.py %s on %s: %w", command, name, err)
	}
	return nil
}

// check compares weir's answers with DuckDB's: on the standard data, on 28 hours of it, and on another skew.
func (n *nexmark) check(format string) error {
	err, done := n.checked[format]
	if !done {
		events := min(n.rows, 300_000)
		err = errors.Join(
			n.kit("check", market{events, n.seed, ""}, format),
			n.kit("check", market{events * 2 / 3, n.seed + 6, "-rate 2 -skew zipf -scatter"}, format),
			n.kit("check", market{events, n.seed + 3, "-skew heavy"}, format),
		)
		n.checked[format] = err
	}
	return err
}

// time measures weir and some peers, provided that weir's answers are right.
func (n *nexmark) time(m market, format string, peers []peer) (records, error) {
	key := fmt.Sprint(m, format, peers)
	if known := n.timings[key]; known != nil {
		return known, nil
	}
	if err := n.check(format); err != nil {
		return nil, err
	}
	path := filepath.Join(n.dir, m.name()+"."+format+".times")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		return nil, err
	}
	args := []string{"--runs", strconv.Itoa(n.runs), "--record", path, "--engines", "weir"}
	for _, p := range peers {
		args = append(args, p.name)
	}
	if m.flags == "" && format == "csv" {
		args = append(args, "weir-mem") // it has no target, but shows in the table
	}
	if err := n.kit("time", m, format, args...); err != nil {
		return nil, err
	}
	all, err := readRecords(path)
	n.timings[key] = all
	return all, err
}

func readRecords(path string) (records, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	all := records{}
	for line := range bytes.Lines(text) {
		var r record
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, err
		}
		if all[r.Engine] == nil {
			all[r.Engine] = map[string]record{}
		}
		all[r.Engine][r.Query] = r
	}
	return all, nil
}

func (n *nexmark) speed(m market, format string) ([]figure, error) {
	all, err := n.time(m, format, n.peers)
	if err != nil {
		return nil, err
	}
	var figures []figure
	over := fmt.Sprintf("geometric mean of %d queries", len(all["weir"]))
	for _, p := range n.peers {
		speedups := all.speedups(p)
		figures = append(figures, figure{"speed against " + p.name, speedups.mean(), atLeast(p.mean, "x"), over})
		if p.least > 0 {
			worst := speedups.ascending()[0]
			figures = append(figures, figure{"least against " + p.name, speedups[worst], atLeast(p.least, "x"), worst})
		}
	}
	memory := divide(all["weir"], all["duckdb"], resident)
	return append(figures, figure{"memory against duckdb", memory.mean(), atMost(1, "x"), over}), nil
}

// skewed measures how much of its lead weir keeps on other keys.
func (n *nexmark) skewed(standard, other market) ([]figure, error) {
	before, err := n.time(standard, "csv", n.peers)
	if err != nil {
		return nil, err
	}
	after, err := n.time(other, "csv", n.peers)
	if err != nil {
		return nil, err
	}
	var figures []figure
	for _, p := range n.peers {
		kept, lead := after.speedups(p).mean(), before.speedups(p).mean()
		figures = append(figures, figure{"lead kept over " + p.name, kept / lead, atLeast(0.75, "x"), fmt.Sprintf("%.2fx / %.2fx", kept, lead)})
	}
	return figures, nil
}

// growth runs weir alone on ten times the events: by default 2M and 20M.
func (n *nexmark) growth() ([]figure, error) {
	var sizes [2]map[string]record
	for i, events := range []int{n.rows * 2 / 5, n.rows * 4} {
		all, err := n.time(market{events, n.seed, "-formats csv -shards 0"}, "csv", nil)
		if err != nil {
			return nil, err
		}
		sizes[i] = all["weir"]
	}
	times, memory := divide(sizes[1], sizes[0], elapsed), divide(sizes[1], sizes[0], resident)
	worst := times.ascending()[len(times)-1]
	figures := []figure{{"cost an event at 10x", times[worst] / 10, atMost(cacheMisses, "x"), "the worst is " + worst}}
	for _, query := range []string{"q5", "q7", "q8", "q11"} {
		if grown, ran := memory[query]; ran {
			figures = append(figures, figure{"memory at 10x the input", grown, atMost(flat, "x"), query})
		}
	}
	return figures, nil
}

// ratios are by query.
type ratios map[string]float64

func elapsed(r record) float64  { return r.Seconds }
func resident(r record) float64 { return r.RSS }

func divide(over, under map[string]record, field func(record) float64) ratios {
	quotients := ratios{}
	for query := range under {
		quotients[query] = field(over[query]) / field(under[query])
	}
	return quotients
}

func (r records) speedups(p peer) ratios { return divide(r[p.name], r["weir"], elapsed) }

// mean is the geometric mean.
func (r ratios) mean() float64 {
	var sum float64
	for _, ratio := range r {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(r)))
}

// ascending returns the queries, from that with the least ratio.
func (r ratios) ascending() []string {
	return slices.SortedFunc(maps.Keys(r), func(a, b string) int { return cmp.Compare(r[a], r[b]) })
}
