package access

import (
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

const combinedColumns = "client TEXT|remote_ident NULL|remote_user TEXT|ts TIMESTAMP|request TEXT|method TEXT|path TEXT|protocol TEXT|" +
	"status BIGINT|bytes BIGINT|referer TEXT|agent TEXT"

var templates = []struct{ template, line, want string }{
	{
		`%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-agent}i\" %D`, combined + " 1500",
		combinedColumns + "|request_time_us BIGINT\n10.0.0.1|<null>|<null>|2026-01-02 02:04:05|GET /a?b=1 HTTP/1.1|GET|/a?b=1|HTTP/1.1|200|512|" +
			"https://example.com/|curl/8 (x; y)|1500",
	},
	{
		`$time_local $status "$http_x_forwarded_for" rt=${request_time}s $upstream_addr $host`,
		`02/Jan/2026:03:04:05 -0100 502 "a \" b\\" rt=0.25s 10.0.0.1:80, 10.0.0.2:80 : unix:/s example.com`,
		"ts TIMESTAMP|status BIGINT|http_x_forwarded_for TEXT|request_time DOUBLE|upstream_addr TEXT|host TEXT\n" +
			`2026-01-02 04:04:05|502|a \" b\\|0.25|10.0.0.1:80, 10.0.0.2:80 : unix:/s|example.com`,
	},
	{`%{%Y-%m-%d %H:%M:%S}t %m %U%q 100%%`, "2026-01-02 03:04:05 GET /a?b 100%", "ts TIMESTAMP|method TEXT|path TEXT\n2026-01-02 03:04:05|GET|/a?b"},
	{`$msec\t$uri$is_args$args\t$status\t$status`, "1767322800.5\t/a\t200\t200", "msec DOUBLE|path TEXT|status BIGINT\n1767322800.5|/a|200"},
	{
		`$request_method "$request"`, `PUT "GET / HTTP/1.1"`,
		"request_method TEXT|request TEXT|method TEXT|path TEXT|protocol TEXT\nPUT|GET / HTTP/1.1|GET|/|HTTP/1.1",
	},
	{`[$status] $host`, "[200]\n200 h", "status BIGINT|host NULL\n" + `! does not fit log_format: there is no "] " after its status` +
		"\n" + `! does not start with "[", as log_format does`},
}

func TestTemplates(t *testing.T) {
	for _, c := range templates {
		in := formattest.MustOpenWith(t, "access", c.line, format.Options{LogFormat: c.template})
		formattest.Equal(t, c.template, in.Table(t), c.want)
	}
}

func TestBadTemplates(t *testing.T) {
	for template, want := range map[string]string{"plain": "no variable", "$host$uri": "nothing between host and uri", "%h %Z": "%Z"} {
		if _, err := parseTemplate(template); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", template, err)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for _, c := range templates {
		f.Add(c.template, c.line)
	}
	f.Fuzz(func(t *testing.T, template, text string) {
		if in, err := formattest.Open("access", "", format.Options{LogFormat: template}); err == nil {
			in.With(text).CheckLines(t)
		}
	})
}
