package options

import (
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	got, err := Parse(" SPECS=a,b\treport='my file.json'\r\nspecs=\"c\"")
	want := List{{Specs, "a,b"}, {Report, "my file.json"}, {Specs, "c"}}
	if err != nil || !slices.Equal(got, want) || got.Get(Specs) != "c" {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range []string{"specs", "specs='a", "spec=a"} {
		if _, err := Parse(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`specs=a report="it's" exclude='"'`)
	f.Fuzz(func(t *testing.T, s string) {
		list, _ := Parse(s)
		list = list.With(Report, s)
		if again, err := Parse(list.String()); err != nil || !slices.Equal(list, again) {
			t.Errorf("%q came back as %q, %v", list, again, err)
		}
	})
}

func TestSelection(t *testing.T) {
	for _, c := range []struct {
		options string
		on, off bool // whether a.On, which is in the default set, and a.Off are checked
	}{
		{"", true, false},
		{"specs=A.*", true, false},
		{"specs=a.off", false, true},
		{"specs='default, a.Off'", true, true},
		{"specs=all skip-specs=*.On", false, true},
	} {
		list, err := Parse(c.options)
		s := Select(list)
		if err != nil || s.Check([]string{"a.On", "a.Off"}) != nil || s.Includes("a.On", true) != c.on || s.Includes("a.Off", false) != c.off {
			t.Errorf("%q selects wrongly", c.options)
		}
	}
	s := Select(List{{Severity, "a.On:error, a.*:Warning"}})
	if s.Severity("a.On") != "error" || s.Severity("a.Off") != "warning" || s.Severity("b.On") != "" {
		t.Error("wrong severities")
	}
}
