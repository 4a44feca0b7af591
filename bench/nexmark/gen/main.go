// Command gen writes a Nexmark data set: people, auctions, bids and the
// side table of q13. The same flags always give the same files.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// config is the command line. It is saved beside the data as manifest.json.
type config struct {
	Events  int64    `json:"events"`
	Rate    int64    `json:"rate"`
	Seed    uint64   `json:"seed"`
	Skew    string   `json:"skew"`
	Scatter bool     `json:"scatter"`
	Formats []string `json:"formats"`
	Shards  int      `json:"shards"`
}

func main() {
	var c config
	out := flag.String("out", os.Getenv("NEXMARK_DATA"), "output directory (default $NEXMARK_DATA)")
	formats := flag.String("formats", "csv,jsonl", "comma-separated formats: csv, jsonl")
	flag.Int64Var(&c.Events, "events", 10_000_000, "number of events in the three streams together")
	flag.Int64Var(&c.Rate, "rate", 10_000, "events per second of event time")
	flag.Uint64Var(&c.Seed, "seed", 1, "random seed")
	flag.StringVar(&c.Skew, "skew", "standard", "key skew: standard, none, heavy or zipf")
	flag.BoolVar(&c.Scatter, "scatter", false, "spread ids over 48 bits instead of counting up")
	flag.IntVar(&c.Shards, "shards", 2, "also deal each stream into this many files, for Flink (0: don't)")
	flag.Parse()
	c.Formats = strings.Split(*formats, ",")
	if err := run(*out, c); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

func (c config) validate() error {
	if c.Events < 0 || c.Shards < 0 {
		return errors.New("-events and -shards must not be negative")
	}
	if c.Rate < 1 || c.Rate > 100_000_000 {
		return errors.New("-rate must be between 1 and 100000000")
	}
	if _, ok := skews[c.Skew]; !ok {
		return fmt.Errorf("unknown -skew %q", c.Skew)
	}
	for _, f := range c.Formats {
		if f != "csv" && f != "jsonl" {
			return fmt.Errorf("unknown format %q", f)
		}
	}
	return nil
}

func run(dir string, c config) error {
	if dir == "" {
		return errors.New("give -out or set NEXMARK_DATA")
	}
	if err := c.validate(); err != nil {
		return err
	}
	// Shards left by an earlier run would be read as part of this one.
	if old, _ := os.ReadDir(dir); len(old) > 0 {
		return fmt.Errorf("%s is not empty", dir)
	}

	out := &output{dir: dir, formats: c.Formats}
	people := out.table("person", c.Shards, "id", "name", "email_address", "credit_card", "city", "state", "ts", "extra")
	auctions := out.table("auction", c.Shards, "id", "item_name", "description", "initial_bid", "reserve", "ts", "expires", "seller", "category", "extra")
	bids := out.table("bid", c.Shards, "auction", "bidder", "price", "channel", "url", "ts", "extra")
	side := out.table("side", 0, "id", "label")
	if out.err != nil {
		return out.close()
	}

	m := newMarket(c)
	for n := range c.Events {
		m.setClock(n * 1000 / c.Rate)
		switch slot := n % eventsPerRound; {
		case slot < peoplePerRound:
			m.person(people)
		case slot < peoplePerRound+auctionsPerRound:
			m.auction(auctions)
		default:
			m.bid(bids)
		}
	}
	for id := range int64(sideRows) {
		side.write(number(id), text(fmt.Sprint("label-", id)))
	}
	if err := out.close(); err != nil {
		return err
	}

	manifest, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "manifest.json"), append(manifest, '\n'), 0o644)
}
