//go:build linux

// Command stopwatch runs a program and prints what it cost, as JSON.
//
//	stopwatch LIMIT STDOUT-FILE PROGRAM [ARG...]
//
// Linux counts a parent's memory in its child's peak, so the parent must be this small.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	limit, err := time.ParseDuration(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	stdout, err := os.Create(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, os.Args[3], os.Args[4:]...)
	cmd.Stdout, cmd.Stderr = stdout, os.Stderr
	runtime.LockOSThread() // the signal below is sent when the starting thread ends
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}

	start := time.Now()
	err = cmd.Run()
	wall, state := time.Since(start), cmd.ProcessState
	if state == nil {
		log.Fatal(err)
	}
	fmt.Printf(`{"Wall":%d,"CPU":%d,"PeakKB":%d,"Exit":%d,"Stopped":%t}`, wall, state.UserTime()+state.SystemTime(),
		state.SysUsage().(*syscall.Rusage).Maxrss, state.ExitCode(), ctx.Err() != nil)
}
