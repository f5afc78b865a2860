package changes

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"
)

// harmless reports whether a package of the standard library cannot write a file, start a process or open a
// connection.
func harmless(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return path != "crypto/tls" && (slices.Contains(strings.Fields(
		"bufio bytes cmp compress container context crypto embed encoding errors flag fmt hash html image iter maps math path "+
			"reflect regexp slices sort strconv strings sync text time unicode unique unsafe weak"), first) ||
		slices.Contains(strings.Fields("io io/fs log log/slog net/url net/netip net/mail runtime"), path))
}

// Effect returns something that could do harm when some declarations of a package run, with all the
// initialisers of its program. It returns "" if there is nothing.
func (v *Version) Effect(p *Package, roots []Key) string {
	for _, key := range roots { // other packages may call any method of a value that they are given
		for _, method := range v.methods[key.Package+key.Name] {
			roots = append(slices.Clip(roots), method.Key)
		}
	}
	for _, path := range append(slices.Clone(v.Needs(p)), p.ImportPath) {
		if loaded := v.Packages[path]; loaded != nil && loaded.Err == nil {
			for _, d := range loaded.Decls {
				if d.Kind == token.VAR || d.initialiser() {
					roots = append(slices.Clip(roots), d.Key)
				}
			}
		} else if l := v.Deps[path]; !l.Standard {
			for _, dep := range l.Imports {
				if len(l.SFiles) > 0 || v.Deps[dep] == nil || v.Deps[dep].Standard && !harmless(dep) {
					return "package " + path + ", which imports " + dep
				}
			}
		}
	}
	for _, d := range v.Reach(roots, true) {
		if fn, ok := d.Node.(*ast.FuncDecl); ok && fn.Body == nil {
			return d.Name + ", which has no body"
		}
		for _, key := range slices.SortedFunc(maps.Keys(d.Uses), Key.Compare) {
			if l := v.Deps[key.Package]; l != nil && l.Standard && !harmless(key.Package) &&
				(key.Package != "os" || !strings.HasPrefix(key.Name, "Err") && !slices.Contains([]string{"Stdout", "Stderr", "Exit", "Getenv", "LookupEnv"}, key.Name)) {
				return key.Package + "." + key.Name
			}
		}
	}
	return ""
}
