//go:build unix

// Package pgtest starts a throwaway PostgreSQL, for tests that use it as an oracle.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Server listens on the loopback address until its test ends. Its zone is UTC, and its texts are UTF-8
// ordered by their bytes, as weir's are.
type Server struct {
	// URL connects as the superuser.
	URL string
	// Conn is an open connection, for one goroutine.
	Conn *pgx.Conn
}

// Start returns a new, empty server, or fails the test. Settings are written like "wal_level=logical".
func Start(tb testing.TB, settings ...string) *Server {
	tb.Helper()
	c := newCluster(tb)
	password, port := rand.Text(), freePort(tb)
	passwordFile := filepath.Join(c.dir, "password")
	check(tb, os.WriteFile(passwordFile, []byte(password), 0o644)) // only the owner can enter the directory
	initdb := c.command("initdb", "--username=postgres", "--auth=scram-sha-256", "--pwfile="+passwordFile,
		"--encoding=UTF8", "--locale=C", "--lc-ctype="+characterLocale(), "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		tb.Fatalf("initdb: %v\n%s", err, output)
	}

	args := []string{"-p", port}
	for _, setting := range slices.Concat(defaults, settings) {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(c.dir, "log"))
	check(tb, err)
	postgres := c.command("postgres", args...)
	postgres.Stderr = log
	check(tb, postgres.Start())
	check(tb, log.Close())
	exited := make(chan struct{})
	go func() {
		_ = postgres.Wait() // the log says more than the exit status
		close(exited)
	}()
	tb.Cleanup(func() {
		_ = postgres.Process.Signal(syscall.SIGQUIT) // it may be gone already
		<-exited
	})

	s := &Server{URL: fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%s/postgres?sslmode=disable", password, port)}
	if s.Conn, err = await(tb.Context(), s.URL, exited); err != nil {
		text, _ := os.ReadFile(log.Name())
		tb.Fatalf("PostgreSQL did not start: %v\n%s", err, text)
	}
	tb.Cleanup(func() { _ = s.Conn.Close(context.Background()) })
	return s
}

var defaults = []string{"listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "timezone=UTC", "jit=off"}

// Rows runs statements and returns the rows of the last in weir's text forms: NULL is "NULL", and booleans
// are true and false.
func (s *Server) Rows(ctx context.Context, sql string) ([][]string, error) {
	const boolOID = 16
	results, err := s.Conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, err
	}
	last := results[len(results)-1]
	rows := make([][]string, len(last.Rows))
	for i, row := range last.Rows {
		for j, cell := range row {
			text := string(cell)
			if cell == nil {
				text = "NULL"
			} else if last.FieldDescriptions[j].DataTypeOID == boolOID {
				text = strconv.FormatBool(text == "t")
			}
			rows[i] = append(rows[i], text)
		}
	}
	return rows, nil
}

func await(ctx context.Context, url string, exited <-chan struct{}) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, url)
		if err == nil {
			return conn, nil
		}
		select {
		case <-exited:
			return nil, err
		case <-ctx.Done():
			return nil, err
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// A cluster is where a server's programs and files are, and whom it runs as.
type cluster struct {
	bin, dir string
	owner    *syscall.Credential // nil for the current user
}

func newCluster(tb testing.TB) *cluster {
	tb.Helper()
	c := &cluster{bin: binDirectory(tb)}
	var err error
	c.dir, err = os.MkdirTemp("", "pgtest") // another user could not reach tb.TempDir
	check(tb, err)
	tb.Cleanup(func() { check(tb, os.RemoveAll(c.dir)) })
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		account, err := user.Lookup("postgres")
		if err != nil {
			account, err = user.Lookup("nobody")
		}
		check(tb, err)
		uid, _ := strconv.Atoi(account.Uid) // both are numbers on Unix
		gid, _ := strconv.Atoi(account.Gid)
		check(tb, os.Chown(c.dir, uid, gid))
		c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	return c
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.bin, program), append(args, "-D", filepath.Join(c.dir, "data"))...)
	cmd.Dir, cmd.SysProcAttr = c.dir, &syscall.SysProcAttr{Credential: c.owner}
	return cmd
}

// binDirectory prefers the newest of Debian's versions, which are not on the PATH.
func binDirectory(tb testing.TB) string {
	tb.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/initdb"); len(found) > 0 {
		return filepath.Dir(slices.Max(found))
	}
	path, err := exec.LookPath("initdb")
	if err != nil {
		tb.Fatal("this test needs PostgreSQL: install it, or put its initdb and postgres on the PATH")
	}
	return filepath.Dir(path)
}

// characterLocale names a locale that knows the cases of letters beyond ASCII.
func characterLocale() string {
	if runtime.GOOS == "darwin" {
		return "UTF-8"
	}
	return "C.UTF-8"
}

func freePort(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	check(tb, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
