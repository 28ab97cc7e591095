// Package testpg starts a throwaway PostgreSQL from the installed binaries.
package testpg

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver

	"github.com/crawlvet/crawlvet/internal/testenv"
)

// Server is a PostgreSQL on loopback that lasts as long as one test. Making one
// takes about a second, so subtests should share it, each with its own [Server.Database].
type Server struct {
	bin, dir  string
	port      int
	settings  []string
	databases atomic.Int32

	process *os.Process
	exited  chan struct{}
}

// Start starts a server with settings such as "fsync=on", or skips the test
// where none is installed.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	slices.Reverse(debian)
	initdb, err := filepath.EvalSymlinks(testenv.Program(t, append([]string{"initdb"}, debian...)...))
	check(t, err)
	s := &Server{bin: filepath.Dir(initdb), port: freePort(t), settings: settings}
	s.dir, err = os.MkdirTemp("", "testpg") // t.TempDir is closed to other users
	check(t, err)
	t.Cleanup(func() {
		s.Stop()
		os.RemoveAll(s.dir)
	})
	if out, err := s.command(t, "initdb", "--no-sync", "--auth=trust", "--username=crawlvet", "--encoding=UTF8", "--locale=C").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	s.Restart(t)
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (s *Server) command(t testing.TB, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), append([]string{"-D", filepath.Join(s.dir, "data")}, args...)...)
	cmd.Dir = s.dir
	check(t, confine(cmd))
	return cmd
}

// Stop ends the server as a crash would: with no checkpoint, and no word to its clients.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Signal(syscall.SIGQUIT)
		<-s.exited
		s.process = nil
	}
}

// Restart stops the server if it runs, and starts it on the same data and port.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop()
	args := []string{"-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "", "-c", "fsync=off", "-c", "max_connections=200"}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	log, err := os.OpenFile(s.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	check(t, err)
	defer log.Close()
	cmd := s.command(t, "postgres", args...)
	cmd.Stdout, cmd.Stderr = log, log
	check(t, cmd.Start())
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	for run(s.url("postgres"), "SELECT 1") != nil {
		select {
		case <-exited:
			t.Fatalf("PostgreSQL did not start:\n%s", s.Log())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (s *Server) logPath() string { return filepath.Join(s.dir, "log") }

// Log returns all that the server has logged.
func (s *Server) Log() string {
	log, _ := os.ReadFile(s.logPath())
	return string(log)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://crawlvet@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

// Database makes an empty database, and returns its URL for --db.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	check(t, run(s.url("postgres"), "CREATE DATABASE "+name))
	return s.url(name)
}

// Exec runs statements in the database at url, and scans the one row of the
// result into any places given.
func Exec(t testing.TB, url, statements string, into ...any) {
	t.Helper()
	check(t, run(url, statements, into...))
}

func run(url, statements string, into ...any) error {
	db, err := sql.Open("pgx", url)
	if err != nil {
		return err
	}
	defer db.Close()
	if len(into) > 0 {
		return db.QueryRow(statements).Scan(into...)
	}
	_, err = db.Exec(statements)
	return err
}
