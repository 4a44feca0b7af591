package suggest

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	for _, c := range []struct{ name, candidates, want string }{
		{"stauts", "path status", `did you mean "status"?`},
		{"STATUS", "states Status", `did you mean "Status"?`},
		{"customerid", "customer customer_id", `did you mean "customer_id"?`},
		{"x", "a b", "the choices are a, b"},
		{"名前", "名字 id", `did you mean "名字"?`},
		{"名前", "id ts", "the choices are id, ts"},
		{"latency", "path status", "the choices are path, status"},
		{"latency", "", ""},
		{"latency", strings.Repeat("a ", 23), "the choices are " + strings.Repeat("a, ", 19) + "a and 3 more"},
	} {
		if got := Hint(c.name, strings.Fields(c.candidates)); got != c.want {
			t.Errorf("%s among %q: got %q, want %q", c.name, c.candidates, got, c.want)
		}
	}
}
