package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 1024; }
http {
	types { text/html html; text/css css; text/javascript js; text/plain txt; image/png png; image/svg+xml svg; }
	default_type application/octet-stream;
	log_format short '$status $uri';
	access_log access.log short;
	sendfile on;
	tcp_nopush on;
	keepalive_requests 1000000;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	server { listen %s; root %q; }
}
`

// nginx serves one folder on loopback.
type nginx struct {
	url string // of the root, with its slash
	log string
	cmd *exec.Cmd
}

func (b *bench) serve(root string) (*nginx, error) {
	dir, err := os.MkdirTemp(b.dir, "nginx-")
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, address, root), 0o644); err != nil {
		return nil, err
	}
	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx"
	}
	n := &nginx{url: "http://" + address + "/", log: filepath.Join(dir, "access.log")}
	n.cmd = exec.CommandContext(b.ctx, program, "-p", dir, "-c", "nginx.conf", "-e", "error.log")
	if err := n.cmd.Start(); err != nil {
		return nil, err
	}
	if err := awaitListener(address); err != nil {
		n.stop()
		return nil, fmt.Errorf("nginx did not start: %w", err)
	}
	return n, nil
}

func (n *nginx) stop() {
	_ = n.cmd.Process.Kill()
	_ = n.cmd.Wait()
}

// takeLog returns how often each path was answered with 200 or 304 since the last call.
func (n *nginx) takeLog() (map[string]int, error) {
	text, err := os.ReadFile(n.log)
	if err != nil {
		return nil, err
	}
	served := make(map[string]int)
	for line := range strings.Lines(string(text)) {
		if status, path, _ := strings.Cut(strings.TrimSpace(line), " "); status == "200" || status == "304" {
			served[path]++
		}
	}
	return served, os.Truncate(n.log, 0)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func awaitListener(address string) (err error) {
	for range 500 {
		var conn net.Conn
		if conn, err = net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
