package testdb

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

func tieToParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

// dropRoot has cmd run as nobody, who gets its folder, if this process is root.
func dropRoot(cmd *exec.Cmd) error {
	if os.Getuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(cmd.Dir, nobody, nobody)
}
