package testpg

import (
	"cmp"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// confine makes cmd end with the test's process, and not run as root, which
// PostgreSQL refuses. The user that it runs as gets its folder.
func confine(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return nil
	}
	owner, err := user.Lookup("postgres")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.Atoi(owner.Uid)
	gid, gidErr := strconv.Atoi(owner.Gid)
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return cmp.Or(uidErr, gidErr, os.Chown(cmd.Dir, uid, gid))
}
