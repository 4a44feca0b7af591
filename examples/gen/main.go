// Command gen writes the sample inputs in examples. Its seed is fixed, so every run gives the same bytes.
//
//	go run ./examples/gen examples
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// samples has the writer of each file.
var samples = map[string]func(*sample){
	"access.log":        accessLog,
	"app.jsonl":         appLog,
	"customers.csv":     customers,
	"logins.jsonl":      logins,
	"flows.csv":         flows,
	"backbone.csv":      func(s *sample) { packets(s, backbone) },
	"customer-link.csv": func(s *sample) { packets(s, customerLink) },
	"sensors.csv":       sensors,
	"trades.csv":        trades,
	"calls.csv":         calls,
	"orders.csv":        orders,
	"ticks.csv":         ticks,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./examples/gen FOLDER")
	}
	for name := range samples {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), []byte(generate(name)), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the text of a file. Each has its own random numbers, so a change to one leaves the others alone.
func generate(name string) string {
	s := &sample{Rand: rand.New(rand.NewPCG(1, 2))}
	samples[name](s)
	return s.text.String()
}

// A sample is a file being written.
type sample struct {
	*rand.Rand
	text strings.Builder
}

func (s *sample) line(format string, args ...any) { fmt.Fprintf(&s.text, format+"\n", args...) }

// pick returns one of the choices, the earlier ones more often.
func (s *sample) pick(choices ...string) string {
	return choices[min(s.IntN(len(choices)), s.IntN(len(choices)))]
}

// second returns the time that is n seconds into the samples.
func second(n int) time.Time { return time.Date(2026, time.March, 2, 9, 0, n, 0, time.UTC) }

// accessLog is three minutes of a shop whose checkout fails during the second. Like a real log, it is not quite in order.
func accessLog(s *sample) {
	for at := 3; at < 180; at += s.IntN(4) {
		path, status := s.pick("/", "/search", "/checkout", "/cart"), 200
		switch {
		case path == "/checkout" && at/60 == 1:
			status = 503
		case s.IntN(15) == 0:
			path, status = "/favicon.ico", 404
		}
		s.line(`203.0.113.%d - - [%s] "GET %s HTTP/1.1" %d %d "-" "%s"`,
			1+s.IntN(12), second(at-s.IntN(3)).Format("02/Jan/2006:15:04:05 -0700"), path, status, 200+s.IntN(5000),
			s.pick("Mozilla/5.0", "curl/8.5.0"))
	}
}

// appLog is three minutes of requests to an API, with a nested object and an array.
func appLog(s *sample) {
	usualMillis := map[string]int{"/items": 20, "/search": 120, "/pay": 300}
	for at := second(0); at.Before(second(180)); at = at.Add(time.Duration(1+s.IntN(3600)) * time.Millisecond) {
		route, user, plan := s.pick("/items", "/search", "/pay"), 1+s.IntN(4), "free"
		if user == 1 {
			plan = "pro"
		}
		ms, tags := usualMillis[route]+s.IntN(usualMillis[route]), s.pick(`["web"]`, `["mobile"]`, `["web","beta"]`)
		if s.IntN(12) == 0 {
			ms, tags = 4*ms, `["mobile","retry"]`
		}
		s.line(`{"ts":%q,"route":%q,"ms":%d,"user":{"id":%d,"plan":%q},"tags":%s}`,
			at.Format("2006-01-02T15:04:05.000Z"), route, ms, user, plan, tags)
	}
}

var customerNames = []string{"Ada", "Bashir", "Chen", "Dara", "Emil", "Femi", "Gita", "Hugo"}

func customers(s *sample) {
	s.line("id,name,country")
	for i, name := range customerNames {
		s.line("%d,%s,%s", i+1, name, []string{"DE", "FR", "NL"}[i%3])
	}
}

// orders is three hours of sales, each up to 20 seconds out of order.
func orders(s *sample) {
	s.line("ts,id,customer_id,amount")
	for at, id := 30, 1001; at < 3*3600; at, id = at+s.IntN(200), id+1 {
		s.line("%s,%d,%d,%d.%02d", second(at-s.IntN(21)).Format(time.DateTime), id, 1+s.IntN(len(customerNames)), 5+s.IntN(120), s.IntN(100))
	}
}

// ticks is a stream that is small enough to follow a window over it by eye.
func ticks(s *sample) {
	s.line("ts,k,v\n1,a,10\n2,b,20\n4,a,30\n4,b,5\n8,a,40")
}
