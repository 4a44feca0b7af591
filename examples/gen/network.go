package main

import (
	"fmt"
	"time"
)

// logins is five minutes of sign-ins. In the third, one address guesses at passwords.
func logins(s *sample) {
	for at := 0; at < 300; at += 1 + s.IntN(7) {
		user, address, ok := s.pick("ada", "bashir", "chen", "dara"), fmt.Sprint("198.51.100.", 1+s.IntN(20)), s.IntN(8) > 0
		if at/60 == 2 && s.IntN(4) > 0 {
			user, address, ok = s.pick("root", "admin", "ada"), "203.0.113.66", false
		}
		s.line(`{"ts":%q,"user":%q,"address":%q,"ok":%t}`, second(at).Format(time.RFC3339), user, address, ok)
	}
}

// flows is two minutes of a router's flow records. A backup starts in the second.
func flows(s *sample) {
	s.line("ts,src,dst,bytes")
	for at := range 120 {
		src, bytes := s.pick("10.0.0.2", "10.0.0.3", "10.0.0.5", "10.0.0.7", "10.0.0.11"), 500+s.IntN(20_000)
		if at >= 60 && at%10 == 0 {
			src, bytes = "10.0.0.42", 100*bytes
		}
		s.line("%s,%s,192.0.2.%d,%d", second(at).Format(time.DateTime), src, 1+s.IntN(30), bytes)
	}
}

// The links on which an ISP traces packets.
type link int

const (
	backbone link = iota
	customerLink
)

// packets is three minutes of the packets on one link. Both traces are cut from the same traffic: the customer's is
// heavy in the second minute, and most of it reaches the backbone, a few milliseconds later.
func packets(s *sample, on link) {
	s.line("ts,src,dst,id,length")
	for at, id := second(0), 1; at.Before(second(177)); id++ {
		busy := at.Minute() == 1
		at = at.Add(time.Duration(20+s.IntN(map[bool]int{false: 2400, true: 800}[busy])) * time.Millisecond)
		fromCustomer, staysLocal := s.IntN(10) < map[bool]int{false: 2, true: 7}[busy], s.IntN(5) == 0
		seen, src := at, fmt.Sprint("203.0.113.", 1+s.IntN(50))
		if fromCustomer {
			src = fmt.Sprint("198.51.100.", 1+s.IntN(5))
		}
		if delay := time.Duration(1+s.IntN(9)) * time.Millisecond; on == backbone {
			seen = at.Add(delay)
		}
		dst, length := 1+s.IntN(30), 40+s.IntN(1461)
		if on == customerLink && fromCustomer || on == backbone && (!fromCustomer || !staysLocal) {
			s.line("%s,%s,192.0.2.%d,%d,%d", seen.Format(millis), src, dst, id, length)
		}
	}
}
