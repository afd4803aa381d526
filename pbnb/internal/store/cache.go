package store

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// This file keeps finished results on disk. Every notebook cell is a new process, so this
// is how a later cell reuses a fit.
//
// A cache is only ever a shortcut: an entry that cannot be read is a miss, and
// one that cannot be written is skipped. Entries are written atomically, so
// several processes may share a folder.

const (
	// maxBytes limits a folder's entries. The least recently used go first.
	maxBytes = 512 << 20
	suffix   = ".pbnb-cache"
)

var cacheFormat = Format{Name: "pbnb-cache", Version: 1}

// draft matches the name of an entry that is still being written.
var draft = regexp.MustCompile(regexp.QuoteMeta(suffix) + `\d+$`)

// CacheEntry is the place of one result. The zero Entry keeps nothing.
type CacheEntry struct{ path string }

// CacheAt returns the entry in dir for a result that is fixed by the key's parts and
// this library's source. The parts are spelt out with %#v, so they must hold no
// pointers or functions.
func CacheAt(dir string, key ...any) CacheEntry {
	if dir == "" || SourceVersion() == "" {
		return CacheEntry{}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %#v", SourceVersion(), key))
	return CacheEntry{filepath.Join(dir, fmt.Sprintf("%x%s", sum[:16], suffix))}
}

// Get decodes the entry into v, and reports whether it could.
func (e CacheEntry) Get(v any) bool {
	if e.path == "" || cacheFormat.Load(e.path, v) != nil {
		return false
	}
	now := time.Now()
	_ = os.Chtimes(e.path, now, now) // In a read-only folder nothing is evicted.
	return true
}

// Put stores v as JSON, if it can, and keeps the folder within its limit.
func (e CacheEntry) Put(v any) {
	if e.Add(v) {
		TrimCache(filepath.Dir(e.path))
	}
}

// Add stores v as JSON, and reports whether it could. Trimming reads the whole folder, so
// a run of many small entries adds each, and then calls [TrimCache] once.
func (e CacheEntry) Add(v any) bool {
	// Results say much about the data, so the folder is the user's alone.
	return e.path != "" && os.MkdirAll(filepath.Dir(e.path), 0o700) == nil && cacheFormat.overwrite(e.path, v) == nil
}

// TrimCache brings a folder's entries within their limit.
func TrimCache(dir string) { trimCache(dir, maxBytes) }

// trimCache removes our own files, and no others, until the rest fit in limit.
func trimCache(dir string, limit int64) {
	entries, _ := os.ReadDir(dir)
	var ours []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		switch {
		case err != nil: // Another process has removed it.
		case strings.HasSuffix(entry.Name(), suffix):
			ours = append(ours, info)
		case draft.MatchString(entry.Name()) && time.Since(info.ModTime()) > time.Hour:
			_ = os.Remove(filepath.Join(dir, entry.Name())) // Its writer was killed.
		}
	}
	slices.SortFunc(ours, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range ours {
		limit -= info.Size()
		if limit < 0 {
			_ = os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}
