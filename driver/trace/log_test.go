package trace

import (
	"fmt"
	"strings"
	"testing"
)

const lamp = `MET_ENTER:flip#Lamp=1#{lit=false^note=a#b={c}^}#4;
SEL_ENTER:(lit)#false#Lamp=1#{lit=false^}#2;
CALL_ENTER:on#Lamp=1#relay#{lit=false^}#0;
CALL_END:on#Lamp=1#relay#0;
ACTION:dark#Lamp=1;
MET_END:flip#Lamp=1#4;
`

// tell returns a handler that writes each event as a word.
func tell(words *[]string) func(*Event) {
	return func(e *Event) {
		switch {
		case e.Phase == Gone:
			*words = append(*words, "gone")
		case e.Attributes != nil:
			*words = append(*words, fmt.Sprintf("%s{%s}", e.Site.Name, e.Attributes))
		default:
			*words = append(*words, [...]string{Begin: "", End: "/", Abandon: "~", Late: "late:"}[e.Phase]+e.Site.Name)
		}
	}
}

func readLog(log string) (string, error) {
	var words []string
	r := Reader{Handle: tell(&words), AllFields: true, File: "x.log"}
	err := r.ReadLog(strings.NewReader(log))
	return strings.Join(words, " "), err
}

func TestUntidyLogsReadAsCleanOnes(t *testing.T) {
	const want = "flip{lit=false,note=a#b={c}} (lit){lit=false} on{lit=false} /on dark ~(lit) /flip gone"
	for _, log := range []string{
		lamp,
		"\uFEFF" + strings.ReplaceAll(lamp, "\n", "\r\n"),
		strings.ReplaceAll(lamp, "\n", " \t\n\n  "),
		strings.ReplaceAll(lamp, "#Lamp=1#", " # Lamp = 1 # "),
		strings.ReplaceAll(lamp, "note=a", "note=\na"),
		strings.ReplaceAll(lamp, "^}", "}"),
		strings.TrimSpace(lamp),
		strings.ReplaceAll(lamp, "\n", "\r"),
	} {
		if got, err := readLog(log); got != want || err != nil {
			t.Errorf("%q\ngot %s, %v", log, got, err)
		}
	}
}

func TestBadLogsNameTheLine(t *testing.T) {
	for tail, want := range map[string]string{
		"panic: oops\n" + lamp:              `x.log:7: "panic: oops" is no record`,
		"hello;\n":                          "x.log:7: ",
		"MET_ENTER:flip#Lamp=1#{li":         "x.log:7: the record is cut off",
		"MET_ENTER:flip#La\n" + lamp:        "x.log:7: the record is cut off",
		"\nMET_END:flip#Lamp=1#4;":          "x.log:8: this MET_END of Lamp=1 has no MET_ENTER",
		"SEL_ENTER:(a#b)#true#Lamp=1#{}#2;": "x.log:7: the record should have the form",
		"MET_ENTER:m#Lamp=1#{a=x^y^}#2;":    `a value cannot hold "^"`,
		"MET_ENTER:m#Lamp=1#{}#two;":        "x.log:7: the record should have the form",
	} {
		if _, err := readLog(lamp + tail); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", tail, err, want)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(lamp)
	f.Add(lamp + "SEL_END:(lit)#Lamp=1#2;\nINT_CALL_ENTER:m#A=A#{}#1;\nREP_ENTER:(x)#true#A=A#{a=\n1^}#2;")
	f.Fuzz(func(t *testing.T, log string) {
		r := Reader{Handle: balanced(t), AllFields: true, File: "x.log"}
		if err := r.ReadLog(strings.NewReader(log)); err != nil && !strings.HasPrefix(err.Error(), "x.log:") {
			t.Fatalf("%v has no position", err)
		}
	})
}

// balanced returns a handler that fails the test if an event closes anything but the latest open site.
func balanced(t *testing.T) func(*Event) {
	open := map[[2]int][]*Site{}
	return func(e *Event) {
		key := [2]int{e.Object, int(e.Goroutine)}
		switch stack := open[key]; {
		case e.Phase == Begin && e.Site.Kind != Action:
			open[key] = append(stack, e.Site)
		case e.Phase == End || e.Phase == Abandon:
			if len(stack) == 0 || stack[len(stack)-1] != e.Site {
				t.Fatalf("%s ends, and is not the latest of %v", e.Site.Name, stack)
			}
			open[key] = stack[:len(stack)-1]
		case e.Phase == Gone:
			for key := range open {
				if key[0] == e.Object {
					delete(open, key)
				}
			}
		}
	}
}
