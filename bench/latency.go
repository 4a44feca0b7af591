package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
)

// Live rows are written in bursts, 100,000 a second. A burst is answered when the number of its last row is printed,
// and that delay is charged to all its rows.
const (
	burstRows  = 100
	burstEvery = time.Millisecond
	// The first bursts wait for the process to start, and do not count.
	warmBursts = 500
	mostBursts = 5000
)

const declareLive = "CREATE STREAM live (seq BIGINT, service BIGINT) WITH (" + stdinOptions + ", time = 'arrival'); "

// latency measures a query over the stream live. Its last column must be the greatest seq behind each result row.
func (b *bench) latency(name, query string) trial {
	return trial{name, func() ([]figure, error) {
		bursts := min(b.rows/burstRows, mostBursts)
		p99, err := best(b.runs, func() (float64, error) { return b.live(newJob(declareLive+query), warmBursts+bursts) })
		return []figure{{"p99 at 100,000 rows/s", p99[0] * 1000, atMost(5, " ms"), fmt.Sprintf("%d rows", bursts*burstRows)}}, err
	}}
}

// live returns the 99th percentile of the seconds from writing a row to reading its result.
func (b *bench) live(j job, bursts int) (float64, error) {
	cmd := b.weir(j, "csv")
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return 0, err
	}
	sent := make([]time.Time, bursts)
	var answered []time.Time
	_, err := b.supervise(cmd, func() (err error) {
		fed := make(chan error, 1)
		go func() { fed <- errors.Join(sendBursts(stdin, sent), stdin.Close()) }()
		answered, err = readAnswers(stdout)
		return errors.Join(err, <-fed)
	})
	if err != nil {
		return 0, err
	}
	if len(answered) != bursts {
		return 0, fmt.Errorf("%d bursts were sent, and %d answered", bursts, len(answered))
	}
	var delays []time.Duration
	for i := warmBursts; i < bursts; i++ {
		delays = append(delays, answered[i].Sub(sent[i]))
	}
	slices.Sort(delays)
	return delays[len(delays)*99/100].Seconds(), nil
}

// sendBursts notes when each burst arrives. One that is held up behind another arrives when it was due, so that a
// full pipe does not hide the wait.
func sendBursts(w io.Writer, sent []time.Time) error {
	start := time.Now()
	rows := []byte("seq,service\n")
	for i := range sent {
		for service := range burstRows {
			rows = fmt.Appendf(rows, "%d,%d\n", i*burstRows+service, service)
		}
		sent[i] = start.Add(time.Duration(i) * burstEvery)
		if early := time.Until(sent[i]); early > 0 {
			time.Sleep(early)
			sent[i] = time.Now()
		}
		if _, err := w.Write(rows); err != nil {
			return err
		}
		rows = rows[:0]
	}
	return nil
}

// readAnswers returns the time at which each burst was answered.
func readAnswers(r io.Reader) (answered []time.Time, err error) {
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		line := lines.Bytes()
		seq, err := strconv.Atoi(string(line[bytes.LastIndexByte(line, ',')+1:]))
		for err == nil && len(answered) < (seq+1)/burstRows { // the header is not a number
			answered = append(answered, time.Now())
		}
	}
	return answered, lines.Err()
}
