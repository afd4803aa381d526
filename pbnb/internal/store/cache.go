package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pbnb/pbnb/pbnb/disk"
)

// This file keeps finished results on disk. Every notebook cell is a new process, so this
// is how a later cell reuses a fit.
//
// A cache is only ever a shortcut: an entry that cannot be read is a miss, and
// one that cannot be written is skipped. No entry is ever read in part, so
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
	if e.hasFolder() && cacheFormat.overwrite(e.path, v) == nil {
		TrimCache(filepath.Dir(e.path))
	}
}

// Add is a cheaper Put for a run of many small entries, which must end with [TrimCache]. It reports
// whether it stored v. It writes in place and does not wait for the disk: an entry that is read
// too early, or is cut short, fails its checksum and is a miss.
func (e CacheEntry) Add(v any) bool {
	if !e.hasFolder() {
		return false
	}
	data, err := cacheFormat.Marshal(v)
	if err != nil {
		return false
	}
	file, err := os.OpenFile(e.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) { // It is damaged, or another process is writing it.
		return disk.Write(e.path, data) == nil
	}
	if err != nil {
		return false
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close()) == nil
}

// hasFolder makes the entry's folder. Results say much about the data, so it is the user's alone.
func (e CacheEntry) hasFolder() bool {
	return e.path != "" && os.MkdirAll(filepath.Dir(e.path), 0o700) == nil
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
