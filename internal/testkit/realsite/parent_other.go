//go:build !linux

package realsite

import "os/exec"

func endWithParent(*exec.Cmd) {}
