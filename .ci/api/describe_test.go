package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"testing"
)

// checked holds the packages of module m that have been type-checked so far.
type checked map[string]*types.Package

func (c checked) Import(path string) (*types.Package, error) { return c[path], nil }

// factsOf describes module m, given each package's path and then its source.
func factsOf(t *testing.T, record []string, sources ...string) []string {
	t.Helper()
	files, done := token.NewFileSet(), checked{}
	var public []*types.Package
	for pair := range slices.Chunk(sources, 2) {
		file, err := parser.ParseFile(files, "p.go", "package "+path.Base(pair[0])+";"+pair[1], 0)
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := (&types.Config{Importer: done}).Check(pair[0], files, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if done[pair[0]] = pkg; !isInternal(pair[0]) {
			public = append(public, pkg)
		}
	}
	return describe("m", public, record)
}

func TestOnlyIncompatibleChangesLoseAFact(t *testing.T) {
	const breaks, keeps = true, false
	for _, tc := range []struct {
		breaks        bool
		before, after string
	}{
		{breaks, "func F() {}", ""},
		{breaks, "func F(int) {}", "func F(int64) {}"},
		{breaks, "func F([]int) {}", "func F(...int) {}"},
		{breaks, "func F() {}", "func F() error { return nil }"},
		{breaks, "func F[T any](T) {}", "func F[T ~int](T) {}"},
		{breaks, "const C = 1", "const C = 2"},
		{breaks, "var V int", "var V uint"},
		{breaks, "type T int", "type T string"},
		{breaks, "type T struct{ A int }", "type T struct{ B int }"},
		{breaks, "type T struct{ A int `json:\"a\"` }", "type T struct{ A int `json:\"b\"` }"},
		{breaks, "type T struct{ A int }", "type T struct{ A int; b []int }"},
		{breaks, "type T struct{ A int }", "type T struct{ u }; type u struct{ A int }"},
		{breaks, "type T struct{ *u }; type u struct{ A int }", "type T struct{ *u }; type u struct{}"},
		{breaks, "type T int; func (T) M() {}", "type T int; func (*T) M() {}"},
		{breaks, "type I interface{ M() }", "type I interface{ M(); N() }"},
		{breaks, "type I interface{ M() }", "type I interface{ M(); n() }"},
		{breaks, "type I interface{ M(); n() }", "type I interface{ n() }"},
		{breaks, "var V []*u; type u struct{ A int }", "var V []*u; type u struct{}"},
		{breaks, "type T = u; type u int; func (u) M() {}", "type T = u; type u int"},
		{breaks, "type T struct{ A int }", "type T struct{ A int `json:\"a\"` }"},
		{breaks, "type T int; type U int", "type T int; type U = T"},
		{breaks, "type T int; type U = T", "type T int; type U int"},

		{keeps, "type T int; func F(T) {}", "type T int; type A = T; func F(A) {}"},
		{keeps, "type T = u; type u int", "type T = v; type v int"},
		{keeps, "func F() {}", "func F() {}; func G() {}"},
		{keeps, "func F(a int, f func(x int)) {}", "func F(b int, g func(y int)) {}"},
		{keeps, "func F(any) {}; func f() {}", "func F(interface{}) {}"},
		{keeps, "type T struct{ A, b int }", "type T struct{ C, A int }"},
		{keeps, "type T int; func (*T) M() {}", "type T int; func (T) M() {}; func (T) N() {}"},
		{keeps, "type I interface{ M(); n() }", "type I interface{ M(); N(); n() }"},
		{keeps, "type T struct{ *T }", "type T struct{ *T; A int }"},
	} {
		record := factsOf(t, nil, "m/p", tc.before)
		lost := missing(record, factsOf(t, record, "m/p", tc.after))
		if (len(lost) > 0) != tc.breaks {
			t.Errorf("from %q to %q: lost %q, want a loss: %t", tc.before, tc.after, lost, tc.breaks)
		}
	}
}

func TestTypesMayMoveBehindAliases(t *testing.T) {
	const (
		moving = "type S struct{ A int `json:\"a\"`; R Role }; func (S) M(int) {}; type Role int; const First Role = 1"
		stub   = "type S = q.S; type Role = q.Role; const First = q.First"
		user   = `import "m/p"; type Seq[T any] func(T); func Draw(*p.S, Seq[p.Role]) {}`
	)
	record := factsOf(t, nil, "m/p", moving, "m/r", user)
	for _, home := range []string{"m/a/q", "m/internal/q"} {
		after := func(record []string, edit ...string) []string {
			edited := strings.NewReplacer(edit...).Replace
			return factsOf(t, record, home, edited(moving), "m/p", `import "`+home+`";`+edited(stub), "m/r", user)
		}
		moved := after(record)
		if lost := missing(record, moved); len(lost) > 0 {
			t.Errorf("the move to %s lost %q", home, lost)
		}
		if again := after(moved); !slices.Equal(again, moved) {
			t.Errorf("in %s, recording twice gave %q and then %q", home, moved, again)
		}
		for _, c := range []struct{ old, new, lost string }{
			{"func (S) M(int) {};", "", "p.S.M: method(int)"},
			{"M(int)", "M(uint)", "p.S.M: method(int)"},
			{"A int", "A uint", "p.S.A: field int"},
			{`json:"a"`, `json:"b"`, `p.S.A: tag json:"a"`},
			{"R Role", "R Role `json:\"r\"`", "p.S.R: tag none"},
			{"Role = 1", "Role = 2", "p.First: const p.Role = 1"},
			{"type S = q.S", "type S q.S", "p.S.M: method(int)"},
			{"type Role = q.Role", "type Role q.Role", "p.S.R: field p.Role"},
		} {
			if lost := missing(record, after(record, c.old, c.new)); !slices.Contains(lost, c.lost) {
				t.Errorf("in %s, from %q to %q lost %q, want %q among them", home, c.old, c.new, lost, c.lost)
			}
		}
	}
}
