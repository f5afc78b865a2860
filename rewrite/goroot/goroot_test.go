package goroot

import (
	"strings"
	"testing"

	"github.com/heddle/heddle/rewrite"
)

func TestHooks(t *testing.T) {
	const src = "package p\ntype T struct { a int }\nfunc (t *T) F() { for { if x := g(); x { t.h() } } }\n"
	p := &rewrite.Package{Path: "p", Std: true, GoVersion: "go1.26.0"}
	f := p.Include("p.go", []byte(src))
	err := Set{"none", []Hook{
		{"p", "T", LastField, "b int"},
		{"p", "T.F", Entry, "entry()"},
		{"p", "T.F", Before("g"), "before()"},
		{"p", "T.F", After("t.h"), "after()"},
		{"p", "T.F", Instead("g"), "other"},
	}}.Weave(p)
	got, _ := f.Woven()
	const want = "package p\ntype T struct { a int; b int }\nfunc (t *T) F() { entry(); for { before(); if x := other(); x { t.h(); after() } } }\n"
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	err = Set{"none", []Hook{{"p", "T.F", Before("gone"), "x()"}}}.Weave(p)
	if err == nil || !strings.Contains(err.Error(), "p.T.F in go1.26.0 has no place") {
		t.Errorf("a missing anchor gave %v", err)
	}
}

func TestCheckRelease(t *testing.T) {
	if err := CheckRelease("go1.26.1", "go1.27rc1"); err != nil {
		t.Error(err)
	}
	err := CheckRelease("go1.27.3", "go1.26.8 X:nodwarf5")
	if err == nil || !strings.Contains(err.Error(), "GOTOOLCHAIN=go1.27.3 go install") {
		t.Errorf("a toolchain newer than heddle gave %v", err)
	}
}
