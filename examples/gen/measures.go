package main

import "time"

const millis = "2006-01-02 15:04:05.000"

// sensors is five minutes of thermometers that report every ten seconds. One drops out for a while, and one for good.
func sensors(s *sample) {
	s.line("ts,sensor,celsius")
	for at := 0; at < 300; at += 10 {
		for i, name := range []string{"attic", "boiler", "cellar"} {
			if silent := name == "boiler" && at >= 60 && at < 150 || name == "cellar" && at >= 200; !silent {
				s.line("%s,%s,%.1f", second(at+3*i).Format(time.DateTime), name, []float64{24, 61, 12}[i]+s.NormFloat64())
			}
		}
	}
}

// trades is three minutes of two shares, whose prices wander by the cent.
func trades(s *sample) {
	s.line("ts,symbol,price,size")
	cents := map[string]int{"ACME": 10_000, "WEIR": 4200}
	for at := second(0); at.Before(second(180)); at = at.Add(time.Duration(1+s.IntN(3000)) * time.Millisecond) {
		symbol := s.pick("ACME", "WEIR")
		cents[symbol] += s.IntN(21) - 10
		s.line("%s,%s,%d.%02d,%d", at.Format(millis), symbol, cents[symbol]/100, cents[symbol]%100, 10*(1+s.IntN(50)))
	}
}

// calls is eight hours of the customers' telephone calls.
func calls(s *sample) {
	s.line("ts,customer_id,type,minutes")
	for at := 0; at < 8*3600; at += s.IntN(300) {
		customer := 1 + s.IntN(4)
		s.line("%s,%d,%s,%.1f", second(at).Format(time.DateTime), customer, s.pick("local", "long distance", "long distance"),
			0.1+s.ExpFloat64()*float64(3*customer))
	}
}
