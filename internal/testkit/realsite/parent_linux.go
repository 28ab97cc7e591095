package realsite

import (
	"os/exec"
	"syscall"
)

// endWithParent leaves no server behind a test that is killed or times out.
func endWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
