package engine

import (
	"slices"
	"strings"
	"testing"
)

func TestParseSpecs(t *testing.T) {
	t.Setenv("HEDDLE_ORACLE_PASSWORD", "other-secret")
	specs, err := ParseSpecs(" saxon ; BaseX( admin, secret );exec(sh -c 'a;b,(c)');antchfx(v1.3.5);Oracle(u);")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, s := range specs {
		names = append(names, s.Name)
	}
	if want := []string{"Saxon", "BaseX", "exec(sh -c 'a;b,(c)')", "antchfx(v1.3.5)", "Oracle"}; !slices.Equal(names, want) {
		t.Errorf("names %q, want %q", names, want)
	}
	if specs[1].user != "admin" || specs[1].password != "secret" || specs[4].password != "other-secret" {
		t.Errorf("wrong accounts: %+v", specs)
	}
	if strings.Contains(strings.Join(specs[2].environ(), " "), "other-secret") {
		t.Error("a worker is given another engine's password")
	}
}

func FuzzParseSpecs(f *testing.F) {
	for _, list := range []string{
		"BaseX(admin,secret", "BaseX(admin,a)secret)", "BaseX(admin,a);secret(b)", "BaseX(admin,a,secret)", "BaseX admin,secret",
		"Basx(admin,secret)", "BaseX(a,b,c,secret)", "BaseX(admin,a,b:secret)", "PostgreSQL(u,,u:secret@host:1)",
	} {
		if _, err := ParseSpecs(list); err == nil || strings.Contains(err.Error(), "secret") {
			f.Errorf("%s: error %v", list, err)
		}
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		specs, _ := ParseSpecs(list)
		for _, s := range specs {
			if s.password != "" && s.Name != s.kind.name {
				t.Errorf("%q is named %q", list, s.Name)
			}
		}
	})
}
