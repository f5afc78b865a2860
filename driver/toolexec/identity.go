package toolexec

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/heddle/heddle/driver/evolve/baseline"
	"github.com/heddle/heddle/rewrite/goroot"
)

// weaverID stands for heddle's own build if it is set through the linker's -X flag. The tests set it to
// a digest of the code that weaves, so that an edit elsewhere does not empty their build cache.
var weaverID string

// identify answers -V=full. The go command keys its cache by the answer, so the compiler's covers all
// that changes woven code and nothing else, and the linker's covers the options that are linked in.
func (c *call) identify(tool string) error {
	probe := exec.Command(c.command[0], append(c.command[1:], c.args...)...)
	probe.Stderr = os.Stderr
	out, err := probe.Output()
	if err != nil {
		return err
	}
	line := strings.TrimSpace(string(out))
	if err := goroot.CheckRelease(goVersion(), runtime.Version()); err != nil {
		return err
	}
	digest := sha256.New()
	if tool == "compile" {
		err = c.compilerInputs(digest)
	} else {
		err = c.linkerInputs(digest)
	}
	if err != nil {
		return err
	}
	// A release is known by the whole line; a development toolchain only by its last field.
	_, _ = io.WriteString(digest, line)
	_, err = fmt.Printf("%s heddle buildID=%x\n", line, digest.Sum(nil)[:16])
	return err
}

func (c *call) compilerInputs(w io.Writer) error {
	if err := ownBuild(w); err != nil {
		return err
	}
	inputs, err := c.Plan.Inputs(c.project)
	_, _ = fmt.Fprintf(w, "%q", inputs)
	return err
}

// linkerInputs leaves heddle's own build out: that is in the ID of every archive that is linked.
func (c *call) linkerInputs(w io.Writer) error {
	list, err := c.linkedOptions("", true)
	if err != nil {
		return err
	}
	_, _ = io.WriteString(w, list.String())
	known, err := baseline.Load(c.project)
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(known)
}

// ownBuild writes what identifies this executable. Every go command pays for it, so it is the start of
// the file, where the linker puts a hash of the content, and a checksum in case that is left out.
func ownBuild(w io.Writer) error {
	if weaverID != "" {
		_, err := io.WriteString(w, weaverID)
		return err
	}
	name, err := os.Executable()
	if err != nil {
		return err
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if _, err := io.CopyN(w, f, 64<<10); err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, f); err != nil {
		return err
	}
	_, err = w.Write(sum.Sum(nil))
	return err
}

// goVersion returns the release of the toolchain, which the go command tells its tools.
func goVersion() string { return os.Getenv("GOVERSION") }
