package changes

import (
	"go/version"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// moduleChange says how a change to go.mod can alter functions whose text is the same, or returns "".
func moduleChange(trees [2]*Tree) string {
	var files [2]*modfile.File
	for v, t := range trees {
		name := filepath.Join(t.Dir, "go.mod")
		text, err := t.Read(name)
		if err == nil {
			files[v], err = modfile.Parse(name, text, nil)
		}
		if err != nil { // the go command reports it
			return ""
		}
	}
	const unseen = " changed, and functions that only this affects are not compared"
	a, b := files[Old], files[New]
	if a.Go != nil && b.Go != nil && version.Lang("go"+a.Go.Version) != version.Lang("go"+b.Go.Version) {
		return "the version of Go" + unseen
	}
	for _, r := range a.Require {
		if now := source(b, r.Mod.Path); now != "" && now != source(a, r.Mod.Path) {
			return "the version of " + r.Mod.Path + unseen
		}
	}
	return ""
}

// source returns the module and version that stand for a required module, or "" if it is not required.
func source(f *modfile.File, path string) string {
	i := slices.IndexFunc(f.Require, func(r *modfile.Require) bool { return r.Mod.Path == path })
	if i < 0 {
		return ""
	}
	required := f.Require[i].Mod
	for _, r := range f.Replace {
		if r.Old == required || r.Old.Path == path && r.Old.Version == "" {
			return r.New.String()
		}
	}
	return required.String()
}
