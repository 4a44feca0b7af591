package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
)

// Each input trial counts a file by the minute, as a user would: with no declared columns or lateness, so the time of
// the survey is included. In every format some values are missing, and some of the texts have escapes.
func inputTrials(b *bench) []trial {
	text := func(l layout) func() (string, error) {
		return func() (string, error) { return b.eventFile(l, b.rows) }
	}
	const requests = "region, count(*), sum(bytes), max(latency) FROM %s " + eachMinute + " GROUP BY region"
	return []trial{
		b.input("syslog", 2, text(layout{"syslog", "", appendSyslog}),
			"app, count(*), count(pid), max(length(message)) FROM %s "+eachMinute+" GROUP BY app", "--year", "2026"),
		b.input("logfmt", 2, text(layout{"logfmt", "", appendLogfmt}), "max(length(msg)), "+requests),
		b.input("regex", 2, text(layout{"txt", "", appendFreeText}), requests, "--pattern", freeTextPattern),
		b.input("pcap", 5, b.captureFile, "src, count(*), sum(length), count(dst_port) FROM %s "+eachMinute+" GROUP BY src"),
		b.input("parquet", 15, b.parquetFile, requests),
	}
}

// input times a query, which has a %s for the file, against a target in millions of rows a second.
func (b *bench) input(name string, target float64, file func() (string, error), query string, flags ...string) trial {
	return trial{name, func() ([]figure, error) {
		path, err := file()
		if err != nil {
			return nil, err
		}
		seconds, err := best(b.runs, b.timed(newJob("SELECT "+fmt.Sprintf(query, sqlText(path)), flags...)))
		detail := fmt.Sprintf("%d rows in %.3f s", b.rows, seconds[0])
		return []figure{{"rows a second on two cores", float64(b.rows) / seconds[0] / 1e6, atLeast(target, "M"), detail}}, err
	}}
}

// A tenth of the events lack a value, and another tenth have quotes in their message.
func (e *event) lacking() bool { return e.user%10 == 0 }

func (e *event) message() string {
	if e.user%10 == 1 {
		return fmt.Sprintf(`no item "%d" for user %d`, e.latencyMicros, e.user)
	}
	return fmt.Sprintf("served item %d to user %d", e.latencyMicros, e.user)
}

func (e *event) size(missing string) string {
	if e.lacking() {
		return missing
	}
	return strconv.FormatInt(e.bytes, 10)
}

const rfc3339Micros = "2006-01-02T15:04:05.000000Z07:00"

// appendSyslog writes RFC 3164, and RFC 5424 for a quarter of the services.
func appendSyslog(b []byte, e *event) []byte {
	if e.service%4 == 0 {
		return fmt.Appendf(b, `<%d>1 %s %s service-%d %s - [request@32473 note=%q] %s`,
			128+e.status%8, e.at.Format(rfc3339Micros), e.region, e.service, e.size("-"), e.message(), e.message())
	}
	pid := strings.TrimSuffix("["+e.size("")+"]", "[]")
	return fmt.Appendf(b, "<%d>%s %s service-%d%s: %s", 128+e.status%8, e.at.Format("Jan _2 15:04:05"), e.region, e.service, pid, e.message())
}

func appendLogfmt(b []byte, e *event) []byte {
	b = fmt.Appendf(b, "ts=%s level=info msg=%q service=%d status=%d", e.at.Format(rfc3339Micros), e.message(), e.service, e.status)
	if !e.lacking() {
		b = fmt.Appendf(b, " bytes=%d", e.bytes)
	}
	return fmt.Appendf(b, " region=%s latency=%g", e.region, float64(e.latencyMicros)/1000)
}

const freeTextPattern = `^(?<ts>\S+ \S+) \[(?<region>[^\]]+)\] (?<status>\d+) (?<bytes>\d+|-) (?<latency>[\d.]+)ms (?<message>.*)$`

func appendFreeText(b []byte, e *event) []byte {
	return fmt.Appendf(b, "%s [%s] %d %s %gms %q",
		e.at.Format("2006-01-02 15:04:05.000"), e.region, e.status, e.size("-"), float64(e.latencyMicros)/1000, e.message())
}

// parquetFile has weir write the events that it reads from logfmt.
func (b *bench) parquetFile() (string, error) {
	events, err := b.eventFile(layout{"logfmt", "", appendLogfmt}, b.rows)
	if err != nil {
		return "", err
	}
	return b.cached(strings.TrimSuffix(events[len(b.dir)+1:], "logfmt")+"parquet", func(path string) error {
		_, err := b.execute(b.weir(newJob(fmt.Sprintf("CREATE VIEW v AS SELECT * FROM %s; CREATE SINK s FROM v WITH (%s)", sqlText(events), pathOption(path))), "null"))
		return err
	})
}

// captureFile returns a pcap file with the first 96 bytes of a packet for each event.
func (b *bench) captureFile() (string, error) {
	return b.cached(fmt.Sprintf("packets-%d-seed%d.pcap", b.rows, b.seed), func(path string) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		const magic, version, snapLength, ethernet = 0xa1b2c3d4, 4<<16 | 2, 96, 1
		r, w := rand.New(rand.NewPCG(b.seed, 0)), bufio.NewWriterSize(file, 1<<20)
		_, err = w.Write(appendWords(nil, magic, version, 0, 0, snapLength, ethernet))
		for n := 0; n < b.rows && err == nil; n++ {
			e := newEvent(r, n)
			record := appendWords(w.AvailableBuffer(), uint32(e.at.Unix()), uint32(e.at.Nanosecond()/1000), snapLength, uint32(100+e.bytes%1400))
			_, err = w.Write(appendFrame(record, &e, snapLength))
		}
		return errors.Join(w.Flush(), file.Sync(), file.Close())
	})
}

func appendWords(b []byte, words ...uint32) []byte {
	for _, word := range words {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	return b
}

// appendFrame writes Ethernet with TCP or UDP from a thousand hosts. Some frames have a VLAN tag, a fifth are IPv6,
// and a tenth are ARP, which has no addresses or ports.
func appendFrame(b []byte, e *event, size int) []byte {
	end, host, proto := len(b)+size, uint16(e.user/10%1000), []byte{6, 6, 17}[e.service%3]
	if b = append(b, make([]byte, 12)...); e.service%4 == 0 {
		b = append(b, 0x81, 0, 0, 7)
	}
	switch {
	case e.lacking():
		b = append(b, 8, 6)
	case host%5 == 0:
		b = append(b, 0x86, 0xdd, 0x60, 0, 0, 0, 0, 60, proto, 64, 0x20, 0x01, 0x0d, 0xb8)
		b = append(binary.BigEndian.AppendUint16(append(b, make([]byte, 10)...), host), make([]byte, 16)...)
	default:
		b = append(b, 8, 0, 0x45, 0, 0, 80, 0, 1, 0, 0, 64, proto, 0, 0, 10, 0, byte(host>>8), byte(host), 192, 0, 2, 1)
	}
	b = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(b, uint16(e.bytes)), 443)
	return append(b, make([]byte, end-len(b))...)
}
