//go:build heddle_inject && !linux

package runtime

// heddleTraceOwnMkdir leaves it to the user to make the folder for a program that has no package syscall.
func heddleTraceOwnMkdir(string) {}
