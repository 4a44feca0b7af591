//go:build integration

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A terminal is bash in a tmux server of its own, 80 columns by 16 lines.
type terminal struct {
	*testing.T
	folder string
}

func newTerminal(t *testing.T) *terminal {
	t.Parallel()
	folder, err := os.MkdirTemp("", "weir-") // a test's own is too long a path for a socket
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t, folder}
	t.Cleanup(func() {
		term.tmux("kill-server")
		_ = os.RemoveAll(folder)
	})
	term.tmux("new-session", "-d", "-x", "80", "-y", "16", "-c", folder,
		"env", "-u", "NO_COLOR", "HOME="+folder, "HISTFILE=", "LANG=C.UTF-8", "PS1=$ ", "PATH="+os.Getenv("PATH"), "bash", "--norc")
	term.shows(`\A\$\z`)
	return term
}

func (t *terminal) tmux(args ...string) string {
	t.Helper()
	out, err := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(t.folder, "tmux")}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("tmux %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (t *terminal) press(keys ...string) { t.tmux(append([]string{"send-keys"}, keys...)...) }

// enter types a line. The blank keeps tmux from taking a last semicolon for its own.
func (t *terminal) enter(text string) { t.press(text+" ", "Enter") }

func (t *terminal) write(name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(t.folder, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// pipe returns the way to write to a named pipe, called rows.
func (t *terminal) pipe() func(text string) {
	t.Helper()
	path := filepath.Join(t.folder, "rows")
	if err := exec.Command("mkfifo", path).Run(); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return func(text string) {
		if _, err := file.WriteString(text); err != nil {
			t.Fatal(err)
		}
	}
}

// shows waits for the screen, less its last blanks, to match a pattern. Flags are those of capture-pane.
func (t *terminal) shows(pattern string, flags ...string) (screen string) {
	t.Helper()
	wanted := regexp.MustCompile("(?m)" + pattern)
	for deadline := time.Now().Add(90 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if screen = strings.TrimRight(t.tmux(append([]string{"capture-pane", "-p"}, flags...)...), " \n"); wanted.MatchString(screen) {
			return screen
		}
	}
	t.Fatalf("the screen never matched %s:\n%s", pattern, screen)
	return ""
}

func TestLiveTableIsRedrawnInPlace(t *testing.T) {
	term := newTerminal(t)
	feed := term.pipe()
	term.enter(`clear; weir run --time ts "SELECT k, sum(v) FROM stdin [RANGE 10] GROUP BY k ORDER BY 2 DESC" <rows; echo status $?`)
	term.shows(`\Awaiting for the first row of stdin\z`)
	feed("ts,k,v\n1,a,1\n")
	term.shows(`\A1 row read · the first result is due when stdin reaches 2\z`)
	feed("2,\x1b[2J" + strings.Repeat("長", 60) + ",5\n3,a,9\n")
	term.shows(`\Ak +│ sum\n─+┼─+\n\\x1b\[2J長+…\na +│ +1\nas of tick 2 · updated .* · 3 rows read\z`)
	for i := range 30 {
		feed(fmt.Sprintf("20,k%d,%d\n", i, i))
	}
	feed("21,a,100\n")
	term.shows(`\Ak +│ sum\n.*\nk29 │  29\n(k.*\n){10}… and 19 more rows\nas of tick 20 .*\z`)
	term.press("C-c")
	term.shows(`\Ak +│ sum\n.*\na   │ 100\n(k.*\n){30}as of tick 21\nstatus 0\n\$\z`, "-S", "-20")
}

func TestSparklineAndNoColor(t *testing.T) {
	for setting, style := range map[string]string{"NO_COLOR=": `\x1b\[36m`, "NO_COLOR=1": "^"} {
		t.Run(setting, func(t *testing.T) {
			term := newTerminal(t)
			term.pipe()("ts,v\n1,0\n2,7\n3,3\n5,0\n")
			term.enter("clear; " + setting + ` weir run "SELECT v FROM 'rows' [ROWS 1]"`)
			if screen := term.shows(style+"v ▁█▄▄  0 to 7", "-e"); style == "^" && strings.Contains(screen, "\x1b") {
				t.Errorf("there are styles in %q", screen)
			}
		})
	}
}

func TestProgressBarGoesAtASignal(t *testing.T) {
	term := newTerminal(t)
	term.write("n.csv", "n\n"+strings.Repeat("12345\n", 300_000))
	term.write("t.csv", "n\n"+strings.Repeat("12345\n", 10_000))
	term.enter(`clear; weir run --workers 1 --batch-rows 8 "CREATE TABLE t WITH (path = 't.csv'); ` +
		`SELECT count(*) FROM 'n.csv' a JOIN t ON a.n + t.n < 0" >out`)
	term.shows(`\A█+░+ +\d+% · [\d.]+ \w+/s · \w+ left · [\d,]+ rows read\z`)
	term.press("C-c")
	term.shows(`\A\s*\$\z`)
	term.enter("echo status $?")
	term.shows(`^status 130$`)
}

func TestNothingIsDrawnOverTyping(t *testing.T) {
	term := newTerminal(t)
	term.enter(`clear; weir run "SELECT sum(v) FROM stdin"`)
	term.shows(`\Aweir: reading rows from the keyboard; Ctrl-D ends them\z`)
	term.press("v", "Enter", "3", "Enter", "4", "Enter", "C-d")
	term.shows(`^v\n3\n4\nsum\n─+\n +7\n`)
}

func TestDataIsNeverObeyed(t *testing.T) {
	term := newTerminal(t)
	term.write("in.csv", "\x1b[7mname\n\x1b]2;title\a\u009b2J\n")
	term.enter(`clear; weir run --format csv "SELECT * FROM 'in.csv'"; weir run "SELECT nam FROM 'in.csv'"`)
	screen := term.shows(`\A\\x1b\[7mname\n\\x1b\]2;title\\x07\\u009b2J\nweir: there is no column(.*\n)+\$`, "-e")
	if strings.Contains(screen, "\x1b") {
		t.Errorf("the terminal obeyed something in %q", screen)
	}
}

func TestBinaryIsNotPrinted(t *testing.T) {
	term := newTerminal(t)
	term.enter(`clear; weir run --format parquet "SELECT 1"`)
	term.shows(`\Aweir: parquet is not text`)
}

func TestClosedPipeEndsTheRunQuietly(t *testing.T) {
	term := newTerminal(t)
	term.write("n.csv", "n\n"+strings.Repeat("12345\n", 300_000))
	for _, trap := range []string{"", "trap '' PIPE;"} {
		term.enter("clear; " + trap + ` weir run "SELECT * FROM 'n.csv'" | head -1; echo ${PIPESTATUS[0]} ` + fmt.Sprint(len(trap)))
		term.shows(fmt.Sprintf(`\An\n141 %d\n\$\z`, len(trap)))
	}
}

func TestShell(t *testing.T) {
	term := newTerminal(t)
	term.write("orders.csv", "customer,amount\nada,3\nada,4\n")
	term.pipe()("ts,v\n1,10\n2,20\n")
	term.enter("clear; weir; echo status $?")
	term.shows(`^weir>\z`)
	term.press("CREATE VIEW totals AS SEL", "Tab", " sum(amount) AS spent FROM 'ord", "Tab", "Enter")
	term.press("GROUP BY cus", "Tab", "; ", "Enter")
	term.shows(`^weir> CREATE VIEW totals AS SELECT sum\(amount\) AS spent FROM 'orders.csv'\n.*GROUP BY customer;\nweir>\z`)
	term.press("select * from tot", "Tab", " where spe", "Tab", " > 0; ", "Enter")
	term.shows(`^spent\n─+\n +7\nweir>\z`)

	term.enter("SELECT 'né 日本' -- a note")
	term.enter("AS word;")
	term.shows(`^word\n─+\nné 日本\nweir>\z`)
	term.press("Up")
	term.shows(`^né 日本\nweir> SELECT 'né 日本' AS word;\z`)
	term.press("C-c")
	term.shows(`\^C\nweir>\z`)
	term.enter("SELECT nothing;")
	term.shows(`^weir: there is no column "nothing"(.*\n)+weir>\z`)
	term.enter("SELECT sum(v) FROM 'rows' [RANGE 5];")
	term.shows(`^ 10\nas of tick 1 `)
	term.press("C-c")
	term.shows(`^ 30\n.*\nas of tick 2\nweir>\z`)
	term.press("C-d")
	term.shows(`^status 0$`)

	term.enter("clear; weir")
	term.shows(`\A.*\nweir>\z`)
	term.press("Up")
	term.shows(`^weir> SELECT sum\(v\) FROM 'rows' \[RANGE 5\];`)
}
