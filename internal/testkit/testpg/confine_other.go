//go:build !linux

package testpg

import "os/exec"

func confine(*exec.Cmd) error { return nil }
