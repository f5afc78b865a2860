package engine

import "syscall"

// dieWithParent has a worker killed even if heddle is. One that hangs would never see its input end.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
