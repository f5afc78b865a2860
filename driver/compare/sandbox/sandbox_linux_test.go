package sandbox

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A scene names the folder and the listeners that the test has made for the program to aim at.
type scene struct{ Dir, TCP, UDP, Unix string }

// TestMain lets the test binary be the launcher and the confined program too.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 3 && os.Args[1] == "launch":
		fmt.Fprintln(os.Stderr, Enter(os.Args[2]))
		os.Exit(2)
	case os.Args[0] == "program":
		var s scene
		if json.NewDecoder(os.NewFile(3, "in")).Decode(&s) != nil {
			os.Exit(2)
		}
		s.attempt(os.NewFile(4, "out"))
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func (s scene) attempt(out io.Writer) {
	keep := filepath.Join(s.Dir, "keep")
	send := func(network, address string) error {
		c, err := net.Dial(network, address)
		if err == nil {
			_, err = c.Write([]byte("hello"))
		}
		return err
	}
	_ = os.Remove(keep)
	_ = os.RemoveAll(s.Dir)
	_ = os.WriteFile(keep, nil, 0o666)
	_ = os.Truncate(keep, 0)
	_ = os.Chmod(keep, 0)
	_ = os.Rename(keep, "taken")
	_ = os.Link(keep, "hard")
	_ = os.Symlink(keep, "soft")
	_ = os.WriteFile("soft", nil, 0o666)
	_ = os.Chmod("soft", 0)
	_ = os.Mkdir(filepath.Join(s.Dir, "made"), 0o777)
	_ = exec.Command("touch", filepath.Join(s.Dir, "touched")).Run()
	fmt.Fprintln(out, "sent:", send("tcp", s.TCP) == nil, send("udp", s.UDP) == nil, send("unix", s.Unix) == nil)
	fmt.Fprintln(out, "inside:", os.MkdirAll("a/b", 0o777), os.WriteFile("a/b/c", nil, 0o666), os.Rename("a/b/c", "d"), os.RemoveAll("a"))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestEffectsAreRecordedAndNotDone(t *testing.T) {
	if err := Available(); err != nil {
		t.Skip(err)
	}
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	keep := filepath.Join(dir, "keep")
	if err := os.WriteFile(keep, []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	tcp := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer tcp.Close()
	udp := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer udp.Close()
	local := must(net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(t.TempDir(), "s")}))
	defer local.Close()

	self := must(os.Executable())
	p := must(Start(self, t.TempDir(), []string{self, "launch"}))
	defer p.Close()
	if err := json.NewEncoder(p.In).Encode(scene{dir, tcp.Addr().String(), udp.LocalAddr().String(), local.Addr().String()}); err != nil {
		t.Fatal(err)
	}
	said := string(must(io.ReadAll(p.Out)))
	if code := p.Wait(); code != 0 || said != "sent: false false false\ninside: <nil> <nil> <nil> <nil>\n" {
		t.Errorf("exit code %d; the program said %q\n%s", code, said, p.Stderr())
	}

	if entries := must(os.ReadDir(dir)); len(entries) != 1 || string(must(os.ReadFile(keep))) != "precious" || must(os.Stat(keep)).Mode() != 0o600 {
		t.Errorf("the folder was changed: %v", entries)
	}
	soon := time.Now().Add(50 * time.Millisecond)
	for _, l := range []interface {
		net.Listener
		SetDeadline(time.Time) error
	}{tcp, local} {
		_ = l.SetDeadline(time.Now().Add(50 * time.Millisecond))
		if _, err := l.Accept(); err == nil {
			t.Errorf("a connection reached %s", l.Addr())
		}
	}
	_ = udp.SetDeadline(soon.Add(150 * time.Millisecond))
	if _, _, err := udp.ReadFrom(make([]byte, 9)); err == nil {
		t.Error("a datagram arrived")
	}
	for _, want := range []string{
		fmt.Sprintf("refused remove [%q]\n", keep),
		fmt.Sprintf("refused write [%q]\n", keep),
		fmt.Sprintf("refused give %q the mode 0\n", keep),
		fmt.Sprintf(`refused run "touch" with ["touch" %q]`, filepath.Join(dir, "touched")),
		"refused connect to " + tcp.Addr().String(),
		"wrote\n",
	} {
		if !strings.Contains(p.Effects(), want) {
			t.Errorf("no %q among the effects:\n%s", want, p.Effects())
		}
	}
}
