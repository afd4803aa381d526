package store

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

const (
	module = "github.com/pbnb/pbnb"
	devel  = "(devel)"
)

// ModuleVersion returns this library's module version, which is "(devel)" in a
// checkout or a workspace.
var ModuleVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Version != "" {
				return m.Version
			}
		}
	}
	return devel
})

// SourceVersion identifies the code that computes results, or is empty if nothing
// does. A released version names it. In a checkout the version never changes,
// so the files themselves are hashed.
var SourceVersion = sync.OnceValue(func() string {
	if v := ModuleVersion(); v != devel && !strings.HasSuffix(v, "+dirty") {
		return v
	}
	if _, file, _, ok := runtime.Caller(0); ok && filepath.IsAbs(file) {
		if sum, err := hashSource(os.DirFS(filepath.Join(filepath.Dir(file), "..", "..", ".."))); err == nil {
			return sum
		}
	}
	// The source is elsewhere. The program itself is a safe key, though one
	// that no other program shares.
	if path, err := os.Executable(); err == nil {
		if data, err := os.ReadFile(path); err == nil {
			return fmt.Sprintf("%x", sha256.Sum256(data))
		}
	}
	return ""
})

// hashSource digests the files of a checkout on which results depend.
func hashSource(root fs.FS) (string, error) {
	h := sha256.New()
	add := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		ext := filepath.Ext(path)
		if entry.IsDir() || strings.HasSuffix(path, "_test.go") || ext != ".go" && ext != ".s" && ext != ".mod" {
			return nil
		}
		data, err := fs.ReadFile(root, path)
		fmt.Fprintf(h, "%s %d\n%s", path, len(data), data)
		return err
	}
	for _, top := range []string{"go.mod", "pbnb", "sampler"} {
		if err := fs.WalkDir(root, top, add); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)), nil
}
